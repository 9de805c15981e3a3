package diff_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

func configWith(spec v1alpha1.UserConfigSpec) *v1alpha1.UserConfig {
	spec.Identity.Username = "ann"
	return &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "a", UID: "1", Finalizers: []string{v1alpha1.Finalizer}}, Spec: spec}
}

func (c cluster) members() (list []string) {
	for _, grant := range render.GrantsIn(c.observed().Access()...).List {
		list = append(list, grant.Subject.Name+" "+string(grant.Role))
	}
	return list
}

func (c cluster) revoke(in resolve.Input) {
	c.take(rand.New(rand.NewPCG(0, 0)), diff.Revocations(resolve.Config(in).Home, c.observed()), never, func(diff.Request) {})
}

func TestTheRecordOfADeletedProfileGivesNoAccess(t *testing.T) {
	bob, cy := v1alpha1.Member{Kind: "User", Name: "bob", Role: "admin"}, v1alpha1.Member{Kind: "User", Name: "cy", Role: "admin"}
	c, config := cluster{}, configWith(v1alpha1.UserConfigSpec{Profile: "p"})
	with := func(members ...v1alpha1.Member) resolve.Input {
		in := c.input(config, now)
		in.Profiles = resolve.NewProfiles(&v1alpha1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: v1alpha1.TenantProfileSpec{Members: members}})
		return in
	}
	c.converge(with(bob, cy))
	c.revoke(with(cy))

	config.Spec.Members = []v1alpha1.Member{{Kind: "User", Name: "di", Role: "admin"}}
	c.converge(c.input(config, now))
	require.ElementsMatch(t, []string{"ann viewer", "di admin", "di role:widgets"}, c.members(), "the tenant's own edits still act")
}

func TestAnAccountIsNeitherRevokedNorGrantedWhileItsTenantsEndIsUnclear(t *testing.T) {
	c, config := cluster{}, configWith(v1alpha1.UserConfigSpec{Members: []v1alpha1.Member{{Kind: "ServiceAccount", Name: "ci", Namespace: "b", Role: "admin"}}})
	lender, namespace := configWith(v1alpha1.UserConfigSpec{}), &corev1.Namespace{}
	tenancy.Record{}.HeldBy(lender, v1alpha1.OriginCreated).WriteTo(namespace)
	has := func(unclear bool) bool {
		in := c.input(config, now)
		in.Neighbours = map[string]resolve.Neighbour{"b": {Namespace: namespace, Owner: lender, EndUnclear: unclear}}
		c.converge(in)
		return len(c.members()) > 1
	}
	require.True(t, has(false))
	lender.DeletionTimestamp = new(metav1.NewTime(now))
	require.Equal(t, []bool{true, false, false}, []bool{has(true), has(false), has(true)})
}

func TestATrackingIDThatTheSpecDeclaresCausesNoWriteLoop(t *testing.T) {
	for _, options := range []v1alpha1.AnnotationValue{"", "Validate=false"} {
		annotations := map[string]v1alpha1.AnnotationValue{object.ArgoTrackingID: "infra:/Namespace:/a"}
		if options != "" {
			annotations["argocd.argoproj.io/sync-options"] = options
		}
		config := configWith(v1alpha1.UserConfigSpec{Namespace: &v1alpha1.Namespace{NamespaceSettings: v1alpha1.NamespaceSettings{Annotations: annotations}}})
		c := provisioned(config, now)
		require.Zero(t, c.converge(c.input(config, now)))
	}
}

func TestAnOrphanIsNotReleasedWhileAnOldDeadlineStands(t *testing.T) {
	config := configWith(v1alpha1.UserConfigSpec{DeletionPolicy: v1alpha1.DeletionPolicyOrphan})
	config.DeletionTimestamp = new(metav1.NewTime(now))
	for deadline, finishes := range map[string]bool{"": true, "2030-01-01T00:00:00Z": false} {
		c := provisioned(config, now)
		c[namespaceRef].GetAnnotations()[v1alpha1.AnnotationDeleteAfter] = deadline
		ns := resolve.Config(c.input(config, now)).Home
		steps := diff.Steps(ns, render.Namespace(ns, render.Sources{}), c.observed())
		run := diff.NewRun(steps, c.observed(), true)
		for index := range steps {
			run.Take(index, func(diff.Request) (object.Object, error) { return nil, apierrors.NewBadRequest("against the rules") })
		}
		require.Equal(t, finishes, run.Finished())
	}
}
