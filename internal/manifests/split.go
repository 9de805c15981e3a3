package manifests

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
)

// document is a text that is parsed on its own: one of a file's documents, or an item of a large List.
type document struct {
	Place
	text []byte
	// linesBefore places a parser's line numbers in the file.
	linesBefore int
	isJSON      bool
	// syntaxError is found by measuring.
	syntaxError error
}

func split(name string, text []byte) iter.Seq[*document] {
	return func(yield func(*document) bool) {
		documents, isJSON := splitJSON(text)
		if !isJSON {
			documents = splitYAML(text)
		}
		for i, whole := range documents {
			whole.Place = Place{File: name, Document: i + 1}
			for _, part := range whole.parts() {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// splitYAML counts documents as a reader would: a separator before the first
// starts none. Like splitJSON, it stops once there are too many.
func splitYAML(text []byte) []*document {
	documents := []*document{{}}
	start, offset, line, begun := 0, 0, 0, false
	cut := func() {
		documents[len(documents)-1].text = text[start:offset]
		documents, start = append(documents, &document{linesBefore: line}), offset
	}
	// ended is true after ..., where a directive belongs to the next document.
	ended := false
	for row := range bytes.Lines(text) {
		switch trimmed := bytes.TrimSpace(row); {
		case isMarker(row, "---"):
			if begun {
				cut()
			}
			begun, ended = true, false
		case begun && ended && row[0] == '%':
			cut()
			begun = false
		case len(trimmed) > 0 && trimmed[0] != '#' && trimmed[0] != '%':
			begun, ended = true, isMarker(row, "...")
		}
		if len(documents) > mostDocuments {
			return documents
		}
		offset, line = offset+len(row), line+1
	}
	documents[len(documents)-1].text = text[start:]
	return documents
}

// isMarker reports whether the row starts with the marker as a word of its own.
func isMarker(row []byte, marker string) bool {
	rest, found := bytes.CutPrefix(row, []byte(marker))
	return found && (len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n')
}

// splitJSON reads one JSON value after another, which YAML does not allow.
func splitJSON(text []byte) (documents []*document, ok bool) {
	if json.Valid(text) {
		return []*document{{text: text, isJSON: true}}, true
	}
	for decoder := json.NewDecoder(bytes.NewReader(text)); len(documents) <= mostDocuments; {
		value, err := nextJSON(decoder, text)
		if err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, &document{text: value, isJSON: true})
	}
	return documents, true
}

// nextJSON returns the decoder's next value as a part of the text that it reads.
func nextJSON(decoder *json.Decoder, text []byte) ([]byte, error) {
	var length lengthOfJSON
	err := decoder.Decode(&length)
	end := int(decoder.InputOffset())
	return text[end-int(length) : end], err
}

type lengthOfJSON int

func (l *lengthOfJSON) UnmarshalJSON(value []byte) error {
	*l = lengthOfJSON(len(value))
	return nil
}
