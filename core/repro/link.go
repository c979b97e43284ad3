// Package repro turns the playground's state into what people share: links, repro files and bug reports. The page,
// the npm API and the command all use it. docs/links.md gives the link format, which every release must keep reading.
package repro

import (
	"bytes"
	"compress/flate"
	_ "embed"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"strings"
)

const (
	version = 1
	// A first byte above this one marks a fragment that is no link at all, such as the name of a heading.
	lastVersion = 15

	// MaxSourceBytes is the longest text that a link holds.
	MaxSourceBytes = 16 << 20
	maxHeaderBytes = 64 << 10
	// The best level is slow on megabytes, where no link is short anyway.
	bestLevelBytes = 256 << 10
)

// dictionary is part of version 1. One changed byte would break the links that people have stored.
//
//go:embed dictionary-v1.txt
var dictionary []byte

// Decode returns these with no state.
var (
	ErrNotALink = errors.New("this is not a Splinter link")
	ErrNewer    = errors.New("this link needs a newer release of Splinter")
	ErrTooLarge = fmt.Errorf("a link holds at most %d MiB of text and %d KiB of settings", MaxSourceBytes>>20, maxHeaderBytes>>10)
)

// Decode returns these with as much of the state as it could read.
var (
	ErrCut       = errors.New("this link was cut short, so the end of its text is missing")
	ErrUnchecked = errors.New("this link lost its last characters; its text seems whole, but cannot be checked")
	ErrMangled   = errors.New("this link was changed on its way, so its text may be wrong or incomplete")
)

// Encode returns the URL fragment, without "#", that holds a state.
func Encode(state State) (string, error) {
	header := state.header()
	if len(state.Source) > MaxSourceBytes || len(header) > maxHeaderBytes {
		return "", ErrTooLarge
	}
	return pack([]byte(header + "\n" + state.Source))
}

func pack(payload []byte) (string, error) {
	level := flate.BestCompression
	if len(payload) > bestLevelBytes {
		level = flate.DefaultCompression
	}
	packed := bytes.NewBuffer([]byte{version})
	deflater, err := flate.NewWriterDict(packed, level, dictionary)
	if err != nil {
		return "", err
	}
	_, err = deflater.Write(payload)
	err = errors.Join(err, deflater.Close())
	checked := binary.BigEndian.AppendUint32(shortenLastBlock(packed.Bytes()), crc32.ChecksumIEEE(payload))
	fragment := base64.RawURLEncoding.EncodeToString(checked)
	// Programs that find links in prose leave out punctuation at the end. Readers ignore what follows the checksum.
	if strings.ContainsAny(fragment[len(fragment)-1:], "-_") {
		fragment += "A"
	}
	return fragment, err
}

// shortenLastBlock turns the empty stored block that ends Go's deflate streams into an empty block with fixed codes.
// The stored one would put "__" in every link, which chat programs take for emphasis.
func shortenLastBlock(stream []byte) []byte {
	head, found := bytes.CutSuffix(stream, []byte{0, 0, 0xff, 0xff})
	if !found {
		return stream
	}
	// The block starts at the last bit set. The new one is two set bits and eight clear ones.
	head = bytes.TrimRight(head, "\x00")
	second := 8*(len(head)-1) + bits.Len8(head[len(head)-1])
	stream[second/8] |= 1 << (second % 8)
	return stream[:second/8+2]
}

// Decode reads a URL or a bare fragment, also one that mail or chat has rewritten. A damaged link gives both an
// error and whatever text is left.
func Decode(link string) (State, error) {
	var best State
	problem := ErrNotALink
	for _, fragment := range readings(link) {
		state, err := unpack(fragment)
		if err == nil || errors.Is(err, ErrTooLarge) {
			return state, err
		}
		if errors.Is(problem, ErrNotALink) || len(state.Source) > len(best.Source) {
			best, problem = state, err
		}
	}
	// The author's output was for the whole text.
	delete(best.Fields, FieldDigest)
	return best, problem
}

func unpack(fragment string) (State, error) {
	// One character alone holds no byte.
	if len(fragment)%4 == 1 {
		fragment = fragment[:len(fragment)-1]
	}
	packed, err := base64.RawURLEncoding.DecodeString(fragment)
	switch {
	case err != nil || len(packed) == 0 || packed[0] == 0 || packed[0] > lastVersion:
		return State{}, ErrNotALink
	case packed[0] != version:
		return State{}, ErrNewer
	}
	const limit = maxHeaderBytes + 1 + MaxSourceBytes
	rest := bytes.NewReader(packed[1:])
	payload, err := io.ReadAll(io.LimitReader(flate.NewReaderDict(rest, dictionary), limit+1))
	header, source, hasHeader := bytes.Cut(payload, []byte("\n"))
	if len(header) > maxHeaderBytes || len(source) > MaxSourceBytes {
		return State{}, ErrTooLarge
	}
	var state State
	if hasHeader {
		state = State{Source: string(source), Fields: parseHeader(string(header))}
	}
	checksum := packed[len(packed)-rest.Len():]
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return state, ErrCut
	case err != nil || !hasHeader:
		return state, ErrMangled
	case len(checksum) < crc32.Size:
		return state, ErrUnchecked
	case binary.BigEndian.Uint32(checksum) != crc32.ChecksumIEEE(payload):
		return state, ErrMangled
	}
	return state, nil
}
