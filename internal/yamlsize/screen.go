package yamlsize

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// mostTagBytes bounds %TAG directives. The parser compares each with all
// before it, and copies its prefix into every node that uses it.
const mostTagBytes = 256

// screen refuses what the parser cannot afford to look at: it builds a whole
// document, at some 200 bytes for each node, before anything can be counted.
func (l Limits) screen(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("is not UTF-8") // The parser would read UTF-16, which is not screened.
	}
	tagBytes := 0
	for i := range len(text) {
		if text[i] == '%' && strings.HasPrefix(text[i:], "%TAG") && (i == 0 || mayBreakLine(text[i-1])) {
			line, _, _ := strings.Cut(text[i:], "\n")
			if tagBytes += len(line); tagBytes > mostTagBytes {
				return exceeded("has %%TAG directives past the limit of %d bytes", mostTagBytes)
			}
		}
	}
	if past(Punctuation(text), l.Nodes) {
		return exceeded("has more than the limit of %d keys and values, judged by its punctuation", l.Nodes)
	}
	return nil
}

// Punctuation stands for the Nodes of a text that has not been parsed.
func Punctuation(text string) (marks int64) {
	for i := range len(text) {
		if isMark(text, i) {
			marks++
		}
	}
	return marks
}

// isMark reports whether the byte may start a node or a comment. Each brings at
// most two nodes. Those within strings count too, as only a parser can tell them apart.
func isMark(text string, i int) bool {
	switch text[i] {
	case ',', ':', '?', '[', '{':
		return true
	case '-':
		return i+1 == len(text) || text[i+1] <= ' ' || mayBreakLine(text[i+1])
	case '#':
		return i == 0 || text[i-1] != '#'
	default:
		return false
	}
}

// mayBreakLine allows for the line breaks of Unicode, which YAML knows.
func mayBreakLine(b byte) bool { return b == '\n' || b == '\r' || b >= utf8.RuneSelf }
