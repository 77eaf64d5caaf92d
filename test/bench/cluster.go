package main

import "context"

func onCluster(context.Context, string) {}
