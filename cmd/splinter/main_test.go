package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheProgramIsTheToolThatItIsNamed(t *testing.T) {
	folder := t.TempDir()
	test := filepath.Join(folder, "a.ll")
	if err := os.WriteFile(test, []byte("; RUN: opt -S %s -o %t && FileCheck %s < %t\n; CHECK: @g\n@g = global i8 0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   []string
		input  string
		status int
	}{
		{[]string{"/bin/FileCheck", test}, "@g", 0},
		{[]string{"splinter", "FileCheck", test}, "@h", 1},
		{[]string{"FileCheck.exe", test}, "", 2},
		{[]string{"lit", folder}, "", 0},
		{[]string{"splinter", "lit", test + "x"}, "", 1},
	} {
		if status := run(c.args, streams{strings.NewReader(c.input), io.Discard, io.Discard}); status != c.status {
			t.Errorf("%v: status %d, want %d", c.args, status, c.status)
		}
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) != 1 {
		t.Errorf("the test left files behind: %v, %v", left, err)
	}
}
