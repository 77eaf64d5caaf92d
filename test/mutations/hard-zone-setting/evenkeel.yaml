spread: {whenUnsatisfiable: DoNotSchedule}
