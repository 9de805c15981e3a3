package cli

import (
	"cmp"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/zoperator/zoperator/internal/textfile"
)

// asTable returns rows with tabs between their cells, and a dash for an empty one.
func asTable(rows [][]string) string {
	var text strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cmp.Or(textfile.Printable(cell), "-")
		}
		text.WriteString(strings.Join(row, "\t") + "\n")
	}
	return text.String()
}

func timeCell(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}

// notText matches what a spreadsheet would take for a formula, a number, a date or a truth value, and the mark itself.
var notText = regexp.MustCompile(`(?i)^\s*([-=+@'＝＋－＠]|[0-9.$(][-+0-9.,:/ e%)]*( ?[ap]m?)?$|(true|false)$|` +
	`([0-9]{1,4}[- ]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?([- /]?[0-9]{1,4}){1,2}$|` +
	`[0-9]{1,4}[- ]?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$)`)

// formulaAfterSemicolon is for spreadsheets that split at semicolons, as they do in much of Europe.
var formulaAfterSemicolon = regexp.MustCompile(`;(\s*"*[-=+@])`)

// textCell marks a cell with a leading apostrophe if a spreadsheet would not keep it as text.
func textCell(text string) string {
	if text = formulaAfterSemicolon.ReplaceAllString(textfile.Printable(text), ";'$1"); notText.MatchString(text) {
		return "'" + text
	}
	return text
}

func writeCSV(out io.Writer, rows [][]string) error { return csv.NewWriter(out).WriteAll(rows) }
