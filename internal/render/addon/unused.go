package addon

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// entry is a patch or an entry of images. Kustomize passes over one that matches nothing in silence.
type entry struct {
	where, complaint string
	used             bool
}

// note takes an entry for used if it is so in any of the places that include its folder.
func (f *forecast) note(where string, used bool, complaint string) {
	if i, seen := f.entryAt[where]; seen {
		f.entries[i].used = f.entries[i].used || used
		return
	}
	f.entryAt[where] = len(f.entries)
	f.entries = append(f.entries, entry{where, complaint, used})
}

func (f *forecast) notePatch(where string, target *types.Selector, changes, targets int) {
	switch {
	case changes == 0:
		f.note(where, false, "is empty. Fill it in, or remove it")
	// Without a target, Kustomize refuses a patch that matches nothing.
	case target != nil:
		f.note(where, targets > 0, fmt.Sprintf("changes nothing, since its target {%s} matches no object. Correct the target, or remove the patch", describe(target)))
	}
}

func describe(target *types.Selector) string {
	var set []string
	for _, field := range [][2]string{
		{"group", target.Group}, {"version", target.Version}, {"kind", target.Kind}, {"name", target.Name}, {"namespace", target.Namespace},
		{"labelSelector", target.LabelSelector}, {"annotationSelector", target.AnnotationSelector},
	} {
		if field[1] != "" {
			set = append(set, fmt.Sprintf("%s: %q", field[0], field[1]))
		}
	}
	return clip(strings.Join(set, ", "), longestQuote)
}

// noteFixedNames tells of generators that ask to keep their names, which hashEveryConfigMap overrides.
func (f *forecast) noteFixedNames(file string, k *types.Kustomization) {
	var names []string
	for _, generator := range k.ConfigMapGenerator {
		if k.GeneratorOptions != nil && k.GeneratorOptions.DisableNameSuffixHash || generator.Options != nil && generator.Options.DisableNameSuffixHash {
			names = append(names, generator.Name)
		}
	}
	if names == nil {
		return
	}
	var fixed warnings
	fixed.add(v1alpha1.WarningAddonFieldIgnored, "%s: disableNameSuffixHash is ignored for %s, since every ConfigMap of an add-on is named by its content, "+
		"and the add-on's own references follow. Remove the option. If others need a ConfigMap under a fixed name, keep it outside the add-on, and list it in copies",
		clip(file, longestQuote), clip(fmt.Sprintf("%q", names), longestQuote))
	if !slices.Contains(f.warnings, fixed[0]) {
		f.warnings = append(f.warnings, fixed...)
	}
}

func (f *forecast) warnOfUnused() {
	for _, entry := range f.entries {
		if !entry.used {
			f.warnings.add(v1alpha1.WarningAddonPatchUnused, "%s %s", clip(entry.where, longestQuote), entry.complaint)
		}
	}
}
