package manifests

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/textfile"
	"github.com/zoperator/zoperator/internal/yamlsize"
)

// Parse reads one file's content.
func Parse(name string, content []byte) Input { return parse([]file{{name, content}}, nil) }

// parse measures every document before it decodes any, so that input past a limit is refused early.
func parse(files []file, kinds []schema.GroupVersionKind) Input {
	var input Input
	var documents []*document
	var punctuation int64
	for _, file := range files {
		text, err := decodeText(file.content)
		if err != nil {
			input.Add(refused(Place{File: file.name}, err))
			continue
		}
		for document := range split(file.name, text) {
			if documents = append(documents, document); len(documents) > mostDocuments {
				return refused(Place{File: file.name}, pastLimit(mostDocuments, "documents"))
			}
			if punctuation += document.punctuation(); punctuation > mostNodes {
				return refused(Place{File: file.name}, pastLimit(mostNodes, "keys and values, judged by its punctuation"))
			}
		}
	}
	if problem := measureAll(documents); problem != nil {
		return Input{Problems: []Problem{*problem}}
	}
	input.Add(decodeAll(documents, kinds))
	return input
}

func decodeText(content []byte) ([]byte, error) {
	text, err := textfile.Decode(content)
	// Files that were joined keep their byte-order marks.
	if mark := []byte("\n\uFEFF"); bytes.Contains(text, mark) {
		text = bytes.ReplaceAll(text, mark, []byte("\n"))
	}
	return text, err
}

// punctuation tells of far too much YAML in less time than measuring it would take.
func (d *document) punctuation() int64 {
	if d.isJSON || len(d.text) > mostDocumentBytes {
		return 0
	}
	// A document that is past its own limit is refused by its number.
	return min(yamlsize.Punctuation(string(d.text)), documentLimits.Nodes)
}

// oneLargeDocument keeps memory from growing with the number of cores.
var oneLargeDocument sync.Mutex

func (d *document) takeTurn() (done func()) {
	if len(d.text) <= largeDocument {
		return func() {}
	}
	oneLargeDocument.Lock()
	return oneLargeDocument.Unlock
}

// measureAll returns the first limit that the documents pass, and marks those that do not parse.
func measureAll(documents []*document) *Problem {
	type measured struct {
		cost
		err error
	}
	var mu sync.Mutex
	var running, total cost
	for i, one := range parallel.Map(documents, func(d *document) (measured, bool) {
		defer d.takeTurn()()
		cost, err := d.measure()
		mu.Lock()
		defer mu.Unlock()
		return measured{cost, err}, err == nil && running.add(cost) == nil
	}) {
		if one.err != nil {
			return new(Fatal(documents[i].Place, one.err))
		}
		if err := total.add(one.cost); err != nil {
			return new(Fatal(Place{File: documents[i].File}, err))
		}
	}
	return nil
}

// measure returns an error only for a document that is past a limit.
func (d *document) measure() (cost, error) {
	if len(d.text) > mostDocumentBytes {
		return cost{}, fmt.Errorf("is larger than the limit of %d MiB for one document", mostDocumentBytes>>20)
	}
	measure := documentLimits.Measure
	if d.isJSON {
		measure = documentLimits.MeasureJSON
	}
	size, err := measure(string(d.text))
	var growth int64
	if bytes.IndexByte(d.text, '*') >= 0 {
		// Short values measure up to three times their text with no alias at all.
		growth = max(0, size.Bytes-3*int64(len(d.text)))
	}
	switch {
	case errors.As(err, new(*yamlsize.LimitError)):
		return cost{}, err
	case err != nil:
		d.syntaxError = err
		return cost{}, nil //nolint:nilerr // It is reported with the document, and stops no other.
	case growth > mostDocumentGrowth:
		return cost{}, fmt.Errorf("grows by more than %d MiB with its aliases expanded", mostDocumentGrowth>>20)
	default:
		return cost{size.Nodes, growth, size.Objects}, nil
	}
}

func decodeAll(documents []*document, kinds []schema.GroupVersionKind) Input {
	var input Input
	var mu sync.Mutex
	var running, total findings
	for i, found := range parallel.Map(documents, func(d *document) (found Input, more bool) {
		defer d.takeTurn()()
		found.kinds = kinds
		if value, repeated, err := d.decode(); err != nil {
			found.refuse(d.Place, "%v", err)
		} else {
			found.collect(d.Place, value, repeated)
		}
		mu.Lock()
		defer mu.Unlock()
		return found, running.add(found) == nil
	}) {
		input.Add(found)
		if err := total.add(found); err != nil {
			listed := input.Problems[:min(len(input.Problems), MostProblems)]
			return Input{Problems: append(listed, Fatal(Place{File: documents[i].File}, err))}
		}
	}
	return input
}
