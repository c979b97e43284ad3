//go:build js && !full

package pipeline

const isFirstWasm = true
