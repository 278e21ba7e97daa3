// Package scratch holds on disk what an import must read twice. That is not redacted
// yet, so the file has no name, and is encrypted with a key that only this process has.
package scratch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/crypto/chacha20"
)

// File is written from start to end, and may be read anywhere.
type File struct {
	file *os.File
	key  [chacha20.KeySize]byte
	size int64
}

// New makes a file in the folder for temporary files.
func New() (*File, error) {
	file, err := os.CreateTemp("", "fleetline-import-")
	if err == nil {
		if err = os.Remove(file.Name()); err != nil {
			err = errors.Join(err, file.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch file (%w); set TMPDIR to a folder that can be written", err)
	}
	f := &File{file: file}
	_, _ = rand.Read(f.key[:]) // It never fails.
	return f, nil
}

// mask encrypts or decrypts the bytes at an offset.
func (f *File) mask(to, from []byte, offset int64) {
	const block = 64
	cipher, _ := chacha20.NewUnauthenticatedCipher(f.key[:], make([]byte, chacha20.NonceSize)) // The sizes are right.
	cipher.SetCounter(uint32(offset / block))
	skipped := make([]byte, offset%block)
	cipher.XORKeyStream(skipped, skipped)
	cipher.XORKeyStream(to, from)
}

// MaxBytes is within what one key can encrypt.
const MaxBytes = 128 << 30

func (f *File) Write(text []byte) (int, error) {
	if f.size+int64(len(text)) > MaxBytes {
		return 0, fmt.Errorf("the scratch file would pass the limit of %d GiB", MaxBytes>>30)
	}
	masked := make([]byte, len(text))
	f.mask(masked, text, f.size)
	n, err := f.file.Write(masked)
	if f.size += int64(n); err != nil {
		err = fmt.Errorf("cannot write a scratch file (%w); set TMPDIR to a folder with more room", err)
	}
	return n, err
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(buffer, offset)
	if n > 0 {
		f.mask(buffer[:n], buffer[:n], offset)
	}
	return n, err
}

// Reader reads all that has been written.
func (f *File) Reader() io.Reader { return io.NewSectionReader(f, 0, f.size) }

// Close frees the space.
func (f *File) Close() error { return f.file.Close() }
