package archive

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// The limits on one file, with all that is packed in it. Logs shrink up to about 50 times, and a bomb 1,000 times for each layer.
const (
	MaxLayers  = 6
	MaxEntries = 1_000_000
	// Every layer's bytes together may be MaxRatio times those read of the file, and FreeBytes more.
	MaxRatio  = 500
	FreeBytes = 64 << 20
)

var (
	errTooManyLayers  = fmt.Errorf("it is packed in more than the limit of %d layers", MaxLayers)
	errTooManyEntries = fmt.Errorf("the archive has more than the limit of %d entries", MaxEntries)
	errExpands        = fmt.Errorf("it expands to more than the limit of %d times its size; if you trust it, unpack it first", MaxRatio)
)

type budget struct {
	read, expanded int64
	entries        int
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(buffer []byte) (int, error) { return f(buffer) }

func (b *budget) measure(input io.Reader) io.Reader {
	return readFunc(func(buffer []byte) (int, error) {
		n, err := input.Read(buffer)
		b.read += int64(n)
		return n, err
	})
}

func (b *budget) left() int64 { return FreeBytes + MaxRatio*b.read - b.expanded }

func (b *budget) expand(unpacked io.Reader, format string) io.Reader {
	return readFunc(func(buffer []byte) (int, error) {
		if b.left() < 0 {
			return 0, errExpands
		}
		n, err := unpacked.Read(buffer)
		if b.expanded += int64(n); err != nil && !errors.Is(err, io.EOF) {
			err = damaged(format, err)
		}
		return n, err
	})
}

func (b *budget) countEntry() error {
	if b.entries++; b.entries > MaxEntries {
		return errTooManyEntries
	}
	return nil
}

// foresee goes by the sizes that a zip declares, which its reader holds it to.
func (b *budget) foresee(entries []*zip.File) error {
	left := uint64(max(0, b.left()))
	for _, entry := range entries {
		if entry.UncompressedSize64 > left {
			return errExpands
		}
		left -= entry.UncompressedSize64
	}
	return nil
}

// damage hides its cause, so that an outer layer does not word it again.
type damage struct{ error }

// damaged words an unpacker's complaint, and leaves other errors alone.
func damaged(format string, err error) error {
	for _, sign := range []error{gzip.ErrChecksum, gzip.ErrHeader, zip.ErrChecksum, zip.ErrFormat, zip.ErrAlgorithm, tar.ErrHeader} {
		if errors.Is(err, sign) || errors.As(err, new(flate.CorruptInputError)) {
			return damage{fmt.Errorf("the %s data is damaged (%w); copy the file again", format, err)}
		}
	}
	return err
}
