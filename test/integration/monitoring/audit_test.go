package monitoring

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// trailOf returns a function that waits until the tenant's audit lines since its last call are exactly those given.
func trailOf(x *fixture.Tenant) func(want ...string) {
	var read int
	return func(want ...string) {
		x.T.Helper()
		fixture.Eventually(x.T, func(c *assert.CollectT) {
			var lines []string
			for text := range strings.Lines(x.Env.Manager.Log()) {
				var line struct{ Logger, Tenant, Action, Kind, Subject, Role, Namespace, Cause, Layer, Rights string }
				if json.Unmarshal([]byte(text), &line) == nil && line.Logger == "audit" && line.Tenant == x.Name {
					where := strings.TrimLeft(strings.TrimPrefix(line.Namespace, x.Name), "-")
					lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s %s in %s: %s", line.Action, line.Kind, line.Subject, line.Role, where, strings.Join(strings.Fields(line.Cause+" "+line.Layer+" "+line.Rights), " "))))
				}
			}
			require.ElementsMatch(c, want, lines[read:])
		})
		read += len(want)
	}
}

func accessEvents(c require.TestingT, x *fixture.Tenant) []eventsv1.Event {
	var events eventsv1.EventList
	require.NoError(c, x.API.List(x.T.Context(), &events, client.MatchingFields{"regarding.name": x.Name, "reason": v1alpha1.EventAccessChanged}))
	return events.Items
}

func TestEachChangeToAccessIsOneLineWithItsCause(t *testing.T) {
	e := fixture.Shared(t)
	profile := e.Profile(t, "")
	x := e.Tenant(t, "clusterRoles: []\nprofile: "+profile.Name+"\nmembers: [{kind: User, name: ann, role: developer}]\ndeletionGracePeriod: 1h")
	logs := trailOf(x)
	logs()

	profile.Patch("spec: {members: [{kind: Group, name: sre, role: tester}]}")
	logs("grant Group sre tester in namespace: spec profile " + profile.Name)
	x.Edit("frozen: true").Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.True(c, meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionFrozen))
	})
	logs("freeze User ann developer in namespace: freeze", "freeze Group sre tester in namespace: freeze",
		"grant User ann viewer in namespace: freeze spec", "grant Group sre viewer in namespace: freeze profile "+profile.Name)
	x.HasEvent(v1alpha1.ReasonFrozen, "only read")
	x.Edit("frozen: false").Ready()
	logs("grant User ann developer in namespace: thaw spec", "grant Group sre tester in namespace: thaw profile "+profile.Name,
		"revoke User ann viewer in namespace: thaw", "revoke Group sre viewer in namespace: thaw")

	x.Child("RoleBinding/zoperator-tester").Patch("subjects: [{kind: Group, name: sre}, {kind: User, name: eve}]")
	logs("revoke User eve tester in namespace: drift")
	x.Edit("members: [" + fixture.Expiring("ann", "developer", fixture.Soon()) + "]")
	logs("shorten User ann developer in namespace: spec spec", "expire User ann developer in namespace: expiry")

	x.Edit("members: null, permissions: {resources: [{resource: secret, level: RU}]}").Ready()
	logs("grant User " + x.Name + " permissions in namespace: spec spec")
	x.Edit("permissions: {resources: [{resource: secret, level: R}]}").Ready()
	logs("revoke User " + x.Name + " permissions in namespace: spec update,patch secrets")
	x.Edit("permissions: null, namespaces: [{name: dev}]").Ready()
	logs("revoke User "+x.Name+" permissions in namespace: spec", "grant Group sre tester in dev: spec profile "+profile.Name)
	x.Edit("namespaces: null").Ready()
	logs("revoke Group sre tester in dev: dropped entry")
	x.Delete()
	x.Goes()
	logs("revoke Group sre tester in namespace: deletion")
}

func TestAPassIsOneEventAndNoLineOfABurstIsLost(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "namespaces: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}]")
	var members, want []string
	for i := range 50 {
		members = append(members, fmt.Sprintf("{kind: User, name: u%d, role: tester}", i))
		for _, where := range []string{"namespace", "a", "b", "c", "d", "e"} {
			want = append(want, fmt.Sprintf("grant User u%d tester in %s: spec spec", i, where))
		}
	}
	x.Edit("members: [" + strings.Join(members, ", ") + "]").Ready()
	trailOf(x)(want...)
	x.HasEvent(v1alpha1.EventAccessChanged, "User u0 gains tester in ")
	// A pass whose cache was behind starts again, and is then two.
	require.Less(t, len(accessEvents(t, x)), 6)

	// Passes that follow each other at one version of the UserConfig are not merged.
	for i, name := range []string{"eve", "mallory"} {
		x.Further("a").Child("RoleBinding/zoperator-viewer").Patch(fmt.Sprintf("subjects: [{kind: User, name: %s}, {kind: User, name: %s}]", x.Name, name))
		x.HasEvent(v1alpha1.EventAccessChanged, []string{"User eve loses viewer", "User mallory loses viewer"}[i])
	}
}

func TestAnEditOfAPausedTeamIsNoDriftAndItsGrantsAreFewEvents(t *testing.T) {
	const others = "{name: b}, {name: c}, {name: d}, {name: e}, {name: f}, {name: g}, {name: h}"
	x := fixture.Shared(t).Tenant(t, "budget: {pods: 90}\nnamespaces: [{name: a}, "+others+"]").Pause()
	x.Edit("members: [{kind: User, name: new, role: tester}], namespaces: [{name: a, resourceQuota: {pods: 50}}, " + others + "]")
	x.Reaches(func(*assert.CollectT, *v1alpha1.UserConfigStatus) {}).Annotate(v1alpha1.AnnotationPaused, "null").Ready()
	x.HasEvent(v1alpha1.EventAccessChanged, "User new gains tester in "+x.Further("a").NS)
	require.Less(t, len(accessEvents(t, x)), 8)

	x.Further("b").Child("NetworkPolicy/zoperator").Delete()
	x.HasEvent(v1alpha1.EventDriftCorrected, "NetworkPolicy/zoperator")
	var drift eventsv1.EventList
	require.NoError(t, x.API.List(t.Context(), &drift, client.MatchingFields{"regarding.name": x.Name, "reason": v1alpha1.EventDriftCorrected}))
	require.Len(t, drift.Items, 1)
}

func TestATenantIsNotCalledFrozenWhileAnyoneCanStillWrite(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers)
	binding := x.Child("RoleBinding/zoperator-viewer") // The probe needs one that stays.
	liftDeletion := x.Refuse("DELETE", "rolebindings", "true", binding.DryDelete)
	liftUpdate := x.Refuse("UPDATE", "rolebindings", "true", binding.DryLabel)
	require.Nil(t, meta.FindStatusCondition(x.Edit("frozen: true").Fails(v1alpha1.ReasonRequestFailed).Status().Conditions, v1alpha1.ConditionFrozen))
	x.Developer().May("create pods")

	liftUpdate()
	liftDeletion()
	require.True(t, meta.IsStatusConditionTrue(x.Ready().Status().Conditions, v1alpha1.ConditionFrozen))
	x.Developer().MayNot("create pods")
}

func TestATenantInConflictIsNotCalledFrozen(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+"\ndeletionPolicy: Orphan")
	x.Delete()
	x.Goes()
	x.Apply("frozen: true\nidentity: {username: other, contact: a@example.com}").Fails(v1alpha1.ReasonNamespaceConflict)
	require.Nil(t, meta.FindStatusCondition(x.Status().Conditions, v1alpha1.ConditionFrozen))
	x.Developer().May("create pods")
}

func TestAnEditThatLandsLateIsNotCalledDrift(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, "members: [{kind: User, name: ann, role: developer}]")
	logs := trailOf(x)
	x.Pause().Edit("members: [{kind: User, name: bob, role: developer}]").Is(v1alpha1.Deploying, v1alpha1.ReasonPaused)
	x.Annotate(v1alpha1.AnnotationPaused, "null").Ready()
	logs("grant User bob developer in namespace: spec spec", "revoke User ann developer in namespace: spec")

	lift := x.Refuse("UPDATE", "rolebindings", "true", x.Child("RoleBinding/zoperator-developer").DryLabel)
	x.Edit("members: [{kind: User, name: bob, role: developer}, {kind: User, name: cy, role: developer}]").Fails(v1alpha1.ReasonRequestFailed)
	lift()
	logs("grant User cy developer in namespace: spec spec")
}
