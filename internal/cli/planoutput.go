package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/zoperator/zoperator/internal/plan"
)

// encodePlan writes what encode would, but its long lists entry by entry: the encoders need many times the size of what they are given.
func encodePlan(out io.Writer, format *choice, result *plan.Plan) error {
	frame := *result
	frame.Errors, frame.FromErrors, frame.Tenants = frame.Errors[:0], frame.FromErrors[:0], frame.Tenants[:0]
	var text strings.Builder
	if err := encode(&text, format, frame); err != nil {
		return err
	}
	w := &frameWriter{out: bufio.NewWriter(out), format: format, rest: text.String()}
	// Both formats have the lists in this order.
	err := errors.Join(fill(w, "errors", result.Errors), fill(w, "fromErrors", result.FromErrors), fill(w, "tenants", result.Tenants))
	w.write(w.rest)
	return errors.Join(err, w.out.Flush())
}

// frameWriter writes an encoded value whose lists are empty, and fills them in on the way.
type frameWriter struct {
	out    *bufio.Writer
	format *choice
	rest   string
}

func (w *frameWriter) write(text string) {
	_, _ = w.out.WriteString(text) // Flush returns the first error.
}

func fill[T any](w *frameWriter, key string, entries []T) error {
	if len(entries) == 0 {
		return nil
	}
	name, opening, between, closing := key+":", "\n", "\n", ""
	if w.format.value == "json" {
		name, opening, between, closing = `  "`+key+`":`, " [\n    ", ",\n    ", "\n  ]"
	}
	// Users' text is indented further, so it is never taken for the key.
	at := strings.Index("\n"+w.rest, "\n"+name+" []")
	w.write(w.rest[:at] + name)
	w.rest = closing + w.rest[at+len(name+" []"):]
	lead := opening
	for _, entry := range entries {
		var text bytes.Buffer
		var err error
		if w.format.value == "json" {
			err = encodeJSON(&text, "    ", entry)
		} else {
			err = encode(&text, w.format, []T{entry})
		}
		if err != nil {
			return err
		}
		w.write(lead + strings.TrimSuffix(text.String(), "\n"))
		lead = between
	}
	return nil
}
