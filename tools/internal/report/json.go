package report

import (
	"encoding/json"
	"io"
)

func writeJSON(out io.Writer, r *Report) error { return encodeJSON(out, r) }

func encodeJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
