package plan

import (
	"fmt"
	"strings"

	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/textfile"
)

// A line starts with a sign, as in a diff, so that both terminals and code hosts can colour it.
type line struct {
	sign byte
	text string
}

var signs = map[Action]byte{Create: '+', Update: '~', Delete: '-', Drop: '-', Release: ' ', Unchanged: ' '}

var onceResumed = map[bool]string{true: ", once it is resumed"}

type lines []line

func (l *lines) add(sign byte, format string, args ...any) {
	*l = append(*l, line{sign, textfile.Printable(fmt.Sprintf(format, args...))})
}

func (l *lines) addChanges(indent string, changes []Change) {
	for _, change := range changes {
		switch {
		case change.From == "":
			l.add('+', "%s%s: %s", indent, change.Path, change.To)
		case change.To == "":
			l.add('-', "%s%s: %s", indent, change.Path, change.From)
		default:
			l.add('~', "%s%s: %s -> %s", indent, change.Path, change.From, change.To)
		}
	}
}

func (l *lines) addDeletion(indent string, deletion *Deletion) {
	switch {
	case deletion == nil:
	case deletion.TakenBy != "":
		l.add(' ', "%sThe tenant %s takes the namespace over, with all in it.", indent, deletion.TakenBy)
	case deletion.KeptWhile != "":
		l.add(' ', "%sAccess ends at once. The namespace is not deleted while %s.", indent, deletion.KeptWhile)
	case deletion.EndsAccess:
		l.add(' ', "%sAccess ends at once. The namespace stays, with its pods, data and guardrails, but is no longer managed.", indent)
	case !deletion.DeletesNamespace:
		l.add(' ', "%sThe namespace stays and keeps working, but is no longer managed.", indent)
		l.add(' ', "%sIts members keep their access, except where that was to expire.", indent)
	case deletion.UnlessUnused:
		l.add('-', "%sAccess ends at once. THE NAMESPACE AND ALL ITS DATA ARE DELETED after %s, or at once if it is unused.", indent, deletion.GracePeriod)
	case deletion.GracePeriod != "":
		l.add('-', "%sAccess ends at once. THE NAMESPACE AND ALL ITS DATA ARE DELETED after %s.", indent, deletion.GracePeriod)
	default:
		l.add('-', "%sTHE NAMESPACE AND ALL ITS DATA ARE DELETED at once.", indent)
	}
	if deletion != nil && deletion.UnlessAdopted {
		l.add('!', "%sThat is, unless the namespace was adopted: then it stays, with no access. The files cannot tell; --live can.", indent)
	}
}

func (l *lines) addGuard(indent string, begins bool) {
	if begins {
		l.add('+', "%sThe guard comes on, and stays for the rest of the namespace's life.", indent)
	}
}

func (l *lines) addContent(indent string, objects []Object, rights []Access) {
	for _, planned := range objects {
		var elsewhere string
		if planned.Namespace != "" && planned.Namespace != object.ClusterScope {
			elsewhere = " in the namespace " + planned.Namespace
		}
		l.add(signs[planned.Action], "%s%s %s/%s%s%s", indent, planned.Action, planned.Kind, planned.Name, elsewhere, onceResumed[planned.Held])
		l.addChanges(indent+"  ", planned.Changes)
	}
	for _, access := range rights {
		if access.Gained {
			l.add('+', "%s%s %s gains %s%s", indent, access.Kind, access.Name, access.Right(), onceResumed[access.Held])
		} else {
			l.add('-', "%s%s %s loses %s%s", indent, access.Kind, access.Name, access.Right(), onceResumed[access.Held])
		}
	}
}

func (d Division) parts() string {
	var parts []string
	for _, share := range d.Shares {
		part := share.Name + " " + share.Amount
		if share.Dropped {
			part += " (dropped)"
		}
		if share.Reserved != "" {
			part += " (" + share.Reserved + " reserved)"
		}
		if share.Ceiling != "" {
			part += " (at most " + share.Ceiling + ")"
		}
		parts = append(parts, part)
	}
	if d.SelfService != "" {
		parts = append(parts, "selfService "+d.SelfService)
	}
	return strings.Join(parts, ", ")
}

func (t Tenant) lines(l *lines) {
	l.add(signs[t.Action], "Tenant %s (namespace %s): %s", t.Name, t.Namespace, t.Action)
	l.addDeletion("  ", t.Deletion)
	l.addGuard("  ", t.GuardBegins)
	l.addChanges("  ", t.Settings)
	l.addContent("  ", t.Objects, t.Access)
	for _, further := range t.Namespaces {
		l.add(signs[further.Action], "  Namespace %s (%s): %s", further.Namespace, further.Name, further.Action)
		if l.addDeletion("    ", further.Deletion); further.Action == Drop {
			l.add(' ', "    Access ends. The namespace stays, with its pods and data.")
		}
		l.addGuard("    ", further.GuardBegins)
		l.addContent("    ", further.Objects, further.Access)
	}
	for _, division := range t.Budget {
		l.add(' ', "  Budget of %s, %s%s: %s", division.Resource, division.Hard, map[bool]string{true: ", pooled, for now"}[division.Pooled], division.parts())
	}
	for _, one := range t.Sleep {
		l.add(' ', "  Sleep of %s: %s", one.Namespace, one)
	}
	for _, warning := range t.Warnings {
		l.add('!', "  %s: %s", warning.Code, warning.Message)
	}
	l.add(' ', "")
}

// lines holds only one tenant's at a time.
func (p *Plan) lines(yield func(line) bool) {
	var l lines
	flush := func() bool {
		for _, line := range l {
			if !yield(line) {
				return false
			}
		}
		l = l[:0]
		return true
	}
	for _, problem := range p.Errors {
		l.add('!', "%v", problem)
	}
	for _, problem := range p.FromErrors {
		l.add('!', "Left out of the former state: %v", problem)
	}
	for _, shared := range p.Shared {
		l.add(signs[shared.Action], "%s %s: %s", shared.Kind, shared.Name, shared.Action)
	}
	if len(l) > 0 {
		l.add(' ', "")
	}
	for _, tenant := range p.Tenants {
		if !flush() {
			return
		}
		tenant.lines(&l)
	}
	for _, kept := range p.Kept {
		l.add('!', "%s %s keeps what is not in the files:", kept.Kind, kept.Name)
		for _, field := range kept.Fields {
			l.add(' ', "  %s: %s", field.Path, field.To)
		}
		l.add(' ', "")
	}
	for _, warning := range p.Warnings {
		l.add('!', "%s: %s", warning.Code, warning.Message)
	}
	flush()
}

func (p *Plan) summary() string {
	if !p.Valid {
		return fmt.Sprintf("Not valid. Errors: %d.", len(p.Errors))
	}
	s := p.Summary
	return fmt.Sprintf("Tenants: %d to create, %d to update, %d to delete, %d unchanged. Warnings: %d.", s.Create, s.Update, s.Delete, s.Unchanged, s.Warnings)
}

// alarm is empty unless a namespace would go. Namespaces' names need no escaping.
func (p *Plan) alarm() string {
	if len(p.Summary.DeletedNamespaces) == 0 {
		return ""
	}
	return "THESE NAMESPACES WILL BE DELETED WITH ALL THEIR DATA: " + strings.Join(p.Summary.DeletedNamespaces, ", ")
}

// doubt is empty unless the alarm may be a false one.
func (p *Plan) doubt() string {
	if len(p.Summary.UnlessAdopted) == 0 {
		return ""
	}
	return "The files cannot tell if these namespaces were adopted, and so would stay: " + strings.Join(p.Summary.UnlessAdopted, ", ")
}

var colours = map[byte]string{'+': "32", '-': "31", '~': "33", '!': "1;35"}

// Text returns the plan for a person. It ends with what matters most, where a terminal leaves off.
func (p *Plan) Text(colour bool) string {
	var out strings.Builder
	write := func(code, text string) {
		if text = strings.TrimRight(text, " "); colour && code != "" {
			text = "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		out.WriteString(text + "\n")
	}
	for line := range p.lines {
		write(colours[line.sign], string(line.sign)+" "+line.text)
	}
	if write("", p.summary()); p.doubt() != "" {
		write("", p.doubt())
	}
	if alarm := p.alarm(); alarm != "" {
		write("1;37;41", alarm)
	}
	return out.String()
}

// Markdown returns the plan for a pull request. Users' text is only in the code
// block, where it never has a line to itself, and so cannot close it.
func (p *Plan) Markdown() string {
	var out, block strings.Builder
	out.WriteString("### zoperator plan\n\n")
	if alarm := p.alarm(); alarm != "" {
		fmt.Fprintf(&out, "> [!CAUTION]\n> **%s**\n\n", alarm)
	}
	if doubt := p.doubt(); doubt != "" {
		out.WriteString(doubt + "\n\n")
	}
	out.WriteString(p.summary() + "\n")
	for line := range p.lines {
		block.WriteString(strings.TrimRight(string(line.sign)+" "+line.text, " ") + "\n")
	}
	if block.Len() > 0 {
		fmt.Fprintf(&out, "\n```diff\n%s\n```\n", strings.TrimRight(block.String(), "\n"))
	}
	return out.String()
}
