package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/zoperator/zoperator/internal/textfile"
)

// escaper writes unsafe characters, and bytes that are not UTF-8, as \uXXXX. That keeps the value of JSON.
// The YAML encoder leaves no control character to escape.
type escaper struct {
	out    io.Writer
	unsafe func(rune) bool
	// partial is the start of a character whose end is in the next write.
	partial []byte
}

// forTerminal is what all of the commands' output and errors go through.
func forTerminal(out io.Writer) io.Writer { return &escaper{out: out, unsafe: isControl} }

func isControl(r rune) bool     { return unicode.IsControl(r) && r != '\n' && r != '\t' }
func isUnprintable(r rune) bool { return !strconv.IsPrint(r) && r != '\n' }

func (e *escaper) Write(written []byte) (int, error) {
	text := written
	if len(e.partial) > 0 {
		text = slices.Concat(e.partial, written)
	}
	var escaped []byte
	start, i := 0, 0
	for i < len(text) && utf8.FullRune(text[i:]) {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 || e.unsafe(r) {
			escaped = append(escaped, text[start:i]...)
			for _, unit := range utf16.AppendRune(nil, r) {
				escaped = fmt.Appendf(escaped, `\u%04x`, unit)
			}
			start = i + size
		}
		i += size
	}
	safe := text[:i]
	if escaped != nil {
		safe = slices.Concat(escaped, text[start:i])
	}
	e.partial = append([]byte(nil), text[i:]...)
	if _, err := e.out.Write(safe); err != nil {
		return 0, err
	}
	return len(written), nil
}

// errorLines gives each of several joined errors a line, and escapes all other line breaks, which come from users' text.
func errorLines(err error) []string {
	message := err.Error()
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var lines, messages []string
		for _, one := range joined.Unwrap() {
			lines, messages = append(lines, errorLines(one)...), append(messages, one.Error())
		}
		if message == strings.Join(messages, "\n") {
			return lines
		}
	} else if inner := errors.Unwrap(err); inner != nil {
		if context, wraps := strings.CutSuffix(message, inner.Error()); wraps {
			lines := errorLines(inner)
			for i := range lines {
				lines[i] = textfile.Printable(context) + lines[i]
			}
			return lines
		}
	}
	return []string{textfile.Printable(message)}
}
