// Package textfile reads text as editors and shells save it, and makes it safe to show.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadAtMost returns all of r, or an error as soon as it proves longer than limit bytes.
func ReadAtMost(r io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err == nil && int64(len(content)) > limit {
		return nil, fmt.Errorf("is larger than the limit of %d KiB", limit>>10)
	}
	return content, err
}

// Decode returns UTF-8 with \n line ends, from UTF-8 or UTF-16 with any line
// ends. It refuses other encodings rather than guess them.
func Decode(content []byte) ([]byte, error) {
	text := bytes.TrimPrefix(content, []byte("\xef\xbb\xbf"))
	var err error
	// Most files need no change, and so no copy.
	if !utf8.Valid(text) || bytes.HasPrefix(text, []byte("\xef\xbb\xbf")) {
		text, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text)
	}
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8")
	}
	for _, lineEnd := range [][]byte{[]byte("\r\n"), []byte("\r")} {
		if bytes.Contains(text, lineEnd) {
			text = bytes.ReplaceAll(text, lineEnd, []byte("\n"))
		}
	}
	return text, nil
}

// Printable returns text on one line, with escapes for whatever a terminal would act on.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
