package paste

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"
)

// MaxLineBytes limits a line of a format that is read line by line.
const MaxLineBytes = 16 << 20

// Line has no blanks at either end.
type Line struct {
	Number, Indent int
	Text           string
}

// Fault places a cause on the line.
func (l Line) Fault(cause error) error { return &Fault{l.Number, cause} }

// Split takes the blanks off a line.
func Split(number int, raw string) Line {
	text := strings.TrimLeft(raw, Blanks)
	return Line{number, utf8.RuneCountInString(raw[:len(raw)-len(text)]), strings.TrimRight(text, Blanks+"\r\n")}
}

// Lines yields a section's lines. Any error is a *Fault, and the last thing yielded.
func Lines(section io.Reader, first int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		scanner := bufio.NewScanner(section)
		scanner.Buffer(nil, MaxLineBytes)
		number := first
		// A scanner passes on the part of a line that came before a failure.
		for ; scanner.Scan() && scanner.Err() == nil; number++ {
			if !utf8.Valid(scanner.Bytes()) {
				yield(Line{}, &Fault{number, ErrEncoding})
				return
			}
			if !yield(Split(number, scanner.Text()), nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{}, &Fault{number, fmt.Errorf("the line is longer than the limit of %d MiB", MaxLineBytes>>20)})
		} else if err != nil {
			yield(Line{}, At(number, err))
		}
	}
}

// At places a failure to read on a line, unless it has one.
func At(line int, err error) error {
	switch fault := new(Fault); {
	case errors.As(err, &fault):
		return fault
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = ErrCutShort
	}
	return &Fault{line, err}
}
