package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// nodeSelectorAnnotation is how Capsule has the PodNodeSelector admission plugin place a tenant's pods.
const nodeSelectorAnnotation = "scheduler.alpha.kubernetes.io/node-selector"

// placeholder matches the two that Capsule fills in, in their short form and as Go templates have them.
var placeholder = regexp.MustCompile(`\{\{-?\s*(?:(tenant\.name|\$?\.tenant\.metadata\.name)|namespace|\$?\.namespace\.metadata\.name)\s*-?\}\}`)

func (d *draft) fill(text string, ns *namespace) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if strings.Contains(found, "tenant") {
			return d.name
		}
		return ns.Name
	})
}

// takeMetadata lets the first entry win, as Capsule does. A rule's managed value wins over all.
func (d *draft) takeMetadata(spec tenantSpec) {
	for i, entry := range slices.Backward(spec.Namespaces.MetadataList) {
		where := fmt.Sprintf("spec.namespaceOptions.additionalMetadataList[%d]", i)
		d.addMetadata(d.selected(where, entry.Selector), where, entry.metadata)
	}
	d.addMetadata(d.namespaces, "spec.namespaceOptions.additionalMetadata", spec.Namespaces.Metadata)
	if len(spec.NodeSelector) > 0 {
		// policy.nodeSelector would refuse the pods that rely on having it added.
		d.addMetadata(d.namespaces, "spec.nodeSelector", metadata{Annotations: map[string]string{nodeSelectorAnnotation: labels.Set(spec.NodeSelector).String()}})
	}
	for i, rule := range spec.Rules {
		where := fmt.Sprintf("spec.rules[%d]", i)
		for j, entry := range rule.Enforce.Metadata {
			d.takeMetadataRule(d.selected(where, rule.Selector), fmt.Sprintf("%s.enforce.metadata[%d]", where, j), entry)
		}
	}
	for _, ns := range d.namespaces {
		for _, key := range slices.Sorted(maps.Keys(ns.settings.Labels)) {
			if value, found := ns.Labels[key]; found && value != string(ns.settings.Labels[key]) {
				d.differs("Namespace/"+ns.Name, "its label %s changes from %q to the Tenant's %q", key, value, ns.settings.Labels[key])
			}
		}
	}
}

func (d *draft) addMetadata(among []*namespace, where string, all metadata) {
	take := func(field string, values map[string]string, add func(*v1alpha1.NamespaceSettings, string, string) bool) {
		for _, key := range slices.Sorted(maps.Keys(values)) {
			for _, ns := range among {
				if key, value := d.fill(key, ns), d.fill(values[key], ns); strings.Contains(key+value, "{{") || !add(&ns.settings, key, value) {
					d.differs(where+"."+field, "%q cannot be declared. It stays on the namespaces, but nothing keeps it there", key)
				}
			}
		}
	}
	take("labels", all.Labels, addLabel)
	take("annotations", all.Annotations, addAnnotation)
}

// takeMetadataRule needs no equal for what a Namespace may have, since no member can edit one.
func (d *draft) takeMetadataRule(among []*namespace, where string, rule metadataRule) {
	if others := slices.DeleteFunc(slices.Clone(rule.Kinds), func(kind string) bool { return kind == "Namespace" }); len(others) > 0 && len(among) > 0 {
		keys := slices.Concat(slices.Sorted(maps.Keys(rule.Labels)), slices.Sorted(maps.Keys(rule.Annotations)))
		d.differs(where, "the rule for %s on the kinds %s has no equal. Nothing adds or enforces it any more", listed(keys), listed(others))
	}
	if !slices.Contains(rule.Kinds, "Namespace") {
		return
	}
	for _, ns := range among {
		values := func(rules map[string]valueRule, present map[string]string) map[string]string {
			found := map[string]string{}
			for key, one := range rules {
				if one.Managed != nil {
					found[key] = *one.Managed
				} else if one.Default != nil {
					found[key] = cmp.Or(present[key], *one.Default)
				}
			}
			return found
		}
		d.addMetadata([]*namespace{ns}, where, metadata{values(rule.Labels, ns.Labels), values(rule.Annotations, ns.Annotations)})
	}
}
