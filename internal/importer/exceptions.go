package importer

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/internal/policy"
)

// takeExceptions writes out what each namespace needs for all in it to go on running.
func (d *draft) takeExceptions(s *Source) {
	lists := &metav1.ObjectMeta{}
	policy.Deny.Stamp(lists, &v1alpha1.UserConfig{Spec: d.spec}, "")
	for _, ns := range d.namespaces {
		found, surveyed := s.surveys[ns.Name]
		if !surveyed {
			d.differs("exceptions", "files do not show what runs in the namespaces, so none is written out. zoperator plan --live names those that are needed")
			continue
		}
		needs, where := found.Needs(lists), "Namespace/"+ns.Name
		for _, exception := range slices.Sorted(maps.Keys(needs)) {
			switch exception {
			case v1alpha1.ExceptionPodSecurity:
				if level := ns.Labels[kinds.PodSecurityEnforce]; ns.settings.PodSecurity == "" && level != "baseline" && level != "restricted" {
					ns.settings.PodSecurity = "privileged"
					d.differs(where, "gets the Pod Security level privileged, for %s. Whoever can run a pod there can take over a node", policy.Describe(needs[exception]))
				}
			case v1alpha1.ExceptionNoIsolation:
				if d.spec.NetworkPolicy == nil {
					ns.exceptions = append(ns.exceptions, exception)
					d.differs(where, "gets the exception NoIsolation, since it has pods or workloads. Put a networkPolicy in its place, once you know who calls them")
				}
			default:
				ns.exceptions = append(ns.exceptions, exception)
				d.differs(where, "gets the exception %s, for %s", exception, policy.Describe(needs[exception]))
			}
		}
	}
}
