package importer

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/survey"
)

// readSurveys goes on without them for a caller who may not look.
func (s *Source) readSurveys(ctx context.Context, api client.Reader, namespaces []string) (err error) {
	if s.surveys, err = survey.Read(ctx, api, namespaces); apierrors.IsForbidden(err) {
		s.Unsurveyed, err = noExceptions(err.Error()), nil
	}
	return err
}

func noExceptions(cause string) string {
	return "No exception is written out, since " + cause + ". zoperator plan --live names those that are needed."
}

// takeExceptions writes out what each namespace needs for all in it to go on running.
func (d *draft) takeExceptions(s *Source) {
	for _, ns := range d.namespaces {
		lists := &metav1.ObjectMeta{}
		admissionpolicy.Deny.Stamp(lists, &v1alpha1.UserConfigSpec{Policy: unless(ns.policy, v1alpha1.Policy{})}, "", "")
		// The default isolation would allow more than its own policies do, or less.
		ownIsolation := ns.hasNetworkPolicy && d.spec.NetworkPolicy == nil && !ns.absent
		if ownIsolation {
			ns.exceptions = append(ns.exceptions, v1alpha1.ExceptionNoIsolation)
		}
		needs, where := s.surveys[ns.Name].Needs(lists), "Namespace/"+ns.Name
		for _, exception := range slices.Sorted(maps.Keys(needs)) {
			switch exception {
			case v1alpha1.ExceptionPodSecurity:
				if level := ns.Labels[object.PodSecurityEnforce]; ns.settings.PodSecurity == "" && level != "baseline" && level != "restricted" {
					ns.settings.PodSecurity = "privileged"
					d.differs(where, "gets the Pod Security level privileged, for %s. Whoever can run a pod there can take over a node", admissionpolicy.Describe(needs[exception]))
				}
			case v1alpha1.ExceptionNoIsolation:
				if d.spec.NetworkPolicy == nil && !ownIsolation {
					ns.exceptions = append(ns.exceptions, exception)
					d.differs(where, "gets the exception NoIsolation, since it has pods or workloads. Put a networkPolicy in its place, once you know who calls them")
				}
			default:
				ns.exceptions = append(ns.exceptions, exception)
				d.differs(where, "gets the exception %s, for %s", exception, admissionpolicy.Describe(needs[exception]))
			}
		}
	}
}
