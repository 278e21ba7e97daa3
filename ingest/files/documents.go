package files

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxDocumentBytes limits one JSON document. etcd's limit for one object is 1.5 MiB.
const MaxDocumentBytes = 16 << 20

// Fault is a place in a file that cannot be used.
type Fault struct {
	Line  int
	Cause error
}

func (f *Fault) Error() string { return fmt.Sprintf("line %d: %v", f.Line, f.Cause) }
func (f *Fault) Unwrap() error { return f.Cause }

type document struct {
	text json.RawMessage
	line int
}

func (d document) fault(cause error) error { return &Fault{Line: d.line, Cause: cause} }

// documents reads JSON values that follow each other, one to a line or not.
type documents struct {
	text    io.Reader
	decoder *json.Decoder
	// pending is what the decoder has taken in but not returned, and line is where that starts.
	pending []byte
	line    int
}

func openDocuments(input io.Reader) (*documents, error) {
	buffered := bufio.NewReader(input)
	input = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("the gzip header is damaged (%w); copy the file again", err)
		}
		input = unzipped
	}
	d := &documents{text: transform.NewReader(input, unicode.BOMOverride(encoding.UTF8Validator)), line: 1}
	d.decoder = json.NewDecoder(d)
	return d, nil
}

func (d *documents) Read(buffer []byte) (int, error) {
	if len(d.pending) > MaxDocumentBytes {
		return 0, fmt.Errorf("a document is longer than the limit of %d MiB", MaxDocumentBytes>>20)
	}
	n, err := d.text.Read(buffer)
	d.pending = append(d.pending, buffer[:n]...)
	return n, err
}

// next returns io.EOF at a clean end, and a *Fault otherwise.
func (d *documents) next() (document, error) {
	var doc document
	before := d.decoder.InputOffset()
	err := d.decoder.Decode(&doc.text)
	blanks := len(d.pending) - len(bytes.TrimLeft(d.pending, " \t\r\n"))
	doc.line = d.lineAt(blanks)

	var syntax *json.SyntaxError
	switch {
	case err == nil:
		length := int(d.decoder.InputOffset() - before)
		d.line, d.pending = d.lineAt(length), d.pending[length:]
		return doc, nil
	case errors.Is(err, io.EOF):
		return doc, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file is cut short here")
	case errors.As(err, &syntax):
		err = fmt.Errorf("the document that starts here is not JSON (%w)", err)
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader), errors.As(err, new(flate.CorruptInputError)):
		err = fmt.Errorf("the gzip data is damaged (%w); copy the file again", err)
	case errors.Is(err, encoding.ErrInvalidUTF8):
		err = errors.New("the text is not UTF-8, nor UTF-16 with a byte order mark")
	}
	return doc, doc.fault(err)
}

func (d *documents) lineAt(offset int) int {
	return d.line + bytes.Count(d.pending[:offset], []byte("\n"))
}
