package manifests

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
)

// largeDocument is the length past which a List is parsed item by item. A parser
// needs up to a hundred times a document's length, and kubectl prints a whole fleet as one.
const largeDocument = 1 << 20

// parts returns a large List as itself with no items, and then each item. Any other document stays whole.
func (d *document) parts() []*document {
	if len(d.text) > largeDocument {
		cut := d.cutYAMLList
		if d.isJSON {
			cut = d.cutJSONList
		}
		if rest, items := cut(); len(items) > 0 {
			return append([]*document{{Place: d.Place, text: rest, linesBefore: d.linesBefore, isJSON: d.isJSON}}, items...)
		}
	}
	return []*document{d}
}

func (d *document) item(i int, text []byte, linesBefore int) *document {
	return &document{Place: d.Within("items" + indexStep(i)), text: text, linesBefore: d.linesBefore + linesBefore, isJSON: d.isJSON}
}

func (d *document) cutJSONList() (rest []byte, items []*document) {
	decoder := json.NewDecoder(bytes.NewReader(d.text))
	// The text is valid, so the decoder meets no error.
	if start, _ := decoder.Token(); start != json.Delim('{') {
		return nil, nil
	}
	for decoder.More() {
		if key, _ := decoder.Token(); key != "items" {
			_, _ = nextJSON(decoder, d.text)
			continue
		}
		if start, _ := decoder.Token(); start != json.Delim('[') {
			return nil, nil
		}
		before := d.text[:decoder.InputOffset()]
		for decoder.More() && len(items) <= mostDocuments {
			text, _ := nextJSON(decoder, d.text)
			items = append(items, d.item(len(items), text, 0))
		}
		return slices.Concat(before, d.text[decoder.InputOffset():]), items
	}
	return nil, nil
}

// anchor also matches within strings, which only keeps a List whole.
var anchor = regexp.MustCompile(`^&[\w-]+(\s|$)`)

func hasAnchor(text []byte) bool {
	for i, b := range text {
		if b == '&' && (i == 0 || bytes.IndexByte([]byte(" \t\n[{,"), text[i-1]) >= 0) && anchor.Match(text[i:]) {
			return true
		}
	}
	return false
}

// cutYAMLList goes by indentation, for a List in block style. A cut through a quoted
// string or through brackets leaves a part that does not parse, and so is never misread.
func (d *document) cutYAMLList() (rest []byte, items []*document) {
	const key = "items:\n"
	at := bytes.Index(d.text, []byte("\n"+key)) + 1
	if at == 0 && !bytes.HasPrefix(d.text, []byte(key)) || hasAnchor(d.text) {
		return nil, nil
	}
	before, entries := d.text[:at], d.text[at+len(key):]
	// Otherwise the key is within a string or brackets.
	if head := (&document{text: before}); len(before) > largeDocument || !head.parses() {
		return nil, nil
	}
	linesBefore := bytes.Count(before, []byte("\n")) + 1
	// With spaces for the dashes, each entry is a document.
	undashed := bytes.Clone(entries)
	start, offset, line, dashColumn := 0, 0, 0, -1
	for row := range bytes.Lines(entries) {
		content := bytes.TrimLeft(row, " ")
		column := len(row) - len(content)
		if trimmed := bytes.TrimSpace(content); len(trimmed) > 0 && trimmed[0] != '#' && (dashColumn < 0 || column <= dashColumn) {
			if !isMarker(content, "-") || column < dashColumn || len(items) > mostDocuments {
				break
			}
			start, dashColumn, undashed[offset+column] = offset, column, ' '
			items = append(items, d.item(len(items), nil, linesBefore+line))
		}
		if offset, line = offset+len(row), line+1; len(items) > 0 {
			items[len(items)-1].text = undashed[start:offset]
		}
	}
	// Empty lines keep the numbers of those after the items.
	return slices.Concat(before, []byte("items: []\n"), bytes.Repeat([]byte("\n"), line), entries[offset:]), items
}

func (d *document) parses() bool {
	_, err := d.measure()
	return err == nil && d.syntaxError == nil
}
