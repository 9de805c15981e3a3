package template

import (
	"errors"
	"strings"
)

// A part of a string is text, or the source of an expression.
type part struct {
	text       string
	expression bool
}

// CEL reserves the word namespace, so the scanner hands it another of the same length.
const namespaceWord, namespaceAlias = "namespace", "_amespace"

var errUnclosed = errors.New("has a ${ with no } to close it; write $${ for a literal ${")

// scan cuts a string at its expressions.
func scan(text string) (parts []part, _ error) {
	var plain strings.Builder
	endPlain := func() {
		if plain.Len() > 0 {
			parts = append(parts, part{text: plain.String()})
			plain.Reset()
		}
	}
	for {
		before, rest, found := strings.Cut(text, "${")
		before, escaped := strings.CutSuffix(before, "$")
		plain.WriteString(before)
		switch {
		case !found && escaped:
			plain.WriteString("$")
			fallthrough
		case !found:
			endPlain()
			return parts, nil
		case escaped:
			plain.WriteString("${")
			text = rest
			continue
		}
		source, length := scanExpression(rest)
		if length < 0 {
			return nil, errUnclosed
		}
		endPlain()
		parts, text = append(parts, part{source, true}), rest[length+1:]
	}
}

// scanExpression finds the brace that ends an expression, past those of its maps, strings and comments. The length is -1 if there is none.
func scanExpression(text string) (source string, length int) {
	var out strings.Builder
	var previous string
	for depth := 0; length < len(text); {
		token := text[length : length+tokenLength(text[length:])]
		switch {
		case token == "}" && depth == 0:
			return out.String(), length
		case token == "}":
			depth--
		case token == "{":
			depth++
		case token == namespaceWord && previous != ".":
			token = namespaceAlias
		}
		out.WriteString(token)
		if length += len(token); strings.TrimSpace(token) != "" && (token != "?" || previous != ".") {
			previous = token
		}
	}
	return "", -1
}

// tokenLength measures a word, a string with its prefix, a comment, or else one byte.
func tokenLength(text string) int {
	if strings.HasPrefix(text, "//") {
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment)
	}
	word := len(text) - len(strings.TrimLeftFunc(text, inWord))
	rest := text[word:]
	if !strings.HasPrefix(rest, `"`) && !strings.HasPrefix(rest, "'") || word > 2 || strings.Trim(text[:word], "rRbB") != "" {
		return max(word, 1)
	}
	raw, quote := strings.ContainsAny(text[:word], "rR"), rest[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(rest, triple) {
		quote = triple
	}
	for i := len(quote); i < len(rest); i++ {
		if strings.HasPrefix(rest[i:], quote) {
			return word + i + len(quote)
		} else if rest[i] == '\\' && !raw {
			i++
		}
	}
	return len(text)
}

func inWord(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}
