//go:build !js || full

package pipeline

const isFirstWasm = false
