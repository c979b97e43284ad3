//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// firstLoadBudget bounds, in bytes of gzip, all that the page fetches before its first output.
const firstLoadBudget = 2_500_000

// firstLoads names what each way in does not fetch, so that a new file counts until someone says otherwise.
var firstLoads = []struct {
	name       string
	notFetched []string
}{
	{"The page", []string{"embed", "guide"}},
	{"An embed", []string{"page", "index", "guide"}},
}

var neverInFirstLoad = []string{"splinter-full.wasm", "splinter.js", "splinter.d.ts", "licenses.txt"}

// printSize fails if the first load is over its budget.
func printSize() error {
	files, err := os.ReadDir("dist")
	if err != nil {
		return err
	}
	printHeading("Download", "File", "Size", "Gzip")
	totals := make([]int64, len(firstLoads))
	for _, file := range files {
		plain, packed, err := sizes(filepath.Join("dist", file.Name()))
		if err != nil {
			return err
		}
		startsName := func(prefix string) bool { return strings.HasPrefix(file.Name(), prefix) }
		for i, load := range firstLoads {
			if !slices.Contains(neverInFirstLoad, file.Name()) && !slices.ContainsFunc(load.notFetched, startsName) {
				totals[i] += packed
			}
		}
		printRow(file.Name(), byteCount(plain), byteCount(packed))
	}
	for i, load := range firstLoads {
		printRow("**"+load.name+", first load**", "", "**"+byteCount(totals[i])+"**")
	}
	if largest := slices.Max(totals); largest > firstLoadBudget {
		return fmt.Errorf("a first load is %d bytes, over the budget of %d", largest, firstLoadBudget)
	}
	return nil
}

func sizes(path string) (plain, packed int64, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return 0, 0, err
	}
	var buffer bytes.Buffer
	packer := gzip.NewWriter(&buffer)
	_, err = packer.Write(content)
	err = errors.Join(err, packer.Close())
	return int64(len(content)), int64(buffer.Len()), err
}
