package importer

import (
	"regexp"
	"strings"
)

// pattern is a regular expression that is one piece of text, with or without anything on either side.
type pattern struct {
	text                string
	anyBefore, anyAfter bool
}

// plainPattern takes no bare dot for a dot, since that matches any character.
var plainPattern = regexp.MustCompile(`^(\^|\^?\.[*+]|)((?:[-a-z0-9:/]|\\[-.]|\[\.\])+)(\$|\.\*\$?|)$`)

// entriesOf returns the entries that allow what the expression does, or less. It takes alternatives that are each plain.
func entriesOf(expression string, entryOf func(pattern) string) (entries []string, plain bool) {
	if expression == "" {
		return nil, true
	}
	alternatives := strings.Split(expression, "|")
	if group, found := strings.CutPrefix(expression, "^("); found && strings.HasSuffix(group, ")$") {
		alternatives = strings.Split(strings.TrimSuffix(group, ")$"), "|")
		for i := range alternatives {
			alternatives[i] = "^" + alternatives[i] + "$"
		}
	}
	for _, alternative := range alternatives {
		parts := plainPattern.FindStringSubmatch(alternative)
		if parts == nil {
			return nil, false
		}
		entry := entryOf(pattern{strings.NewReplacer(`\`, "", "[.]", ".").Replace(parts[2]), parts[1] != "^", parts[3] != "$"})
		if entry == "" {
			return nil, false
		}
		entries = append(entries, entry)
	}
	return entries, true
}

func exactName(p pattern) string {
	if p.anyBefore || p.anyAfter {
		return ""
	}
	return p.text
}

var wholeHost = regexp.MustCompile(`^[-a-z0-9]+(\.[-a-z0-9]+)*\.[a-z]+(:[0-9]+)?$`)

// registryOf takes a prefix for the very host that it spells.
func registryOf(p pattern) string {
	if p.anyBefore || !wholeHost.MatchString(p.text) {
		return ""
	}
	return p.text
}

// hostnameOf also takes all that is below a domain.
func hostnameOf(p pattern) string {
	if p.anyBefore && !p.anyAfter && strings.HasPrefix(p.text, ".") {
		return "*" + p.text
	}
	return exactName(p)
}
