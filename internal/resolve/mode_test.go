package resolve

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// A fact is one thing that is true of a tenant, which is otherwise active and holds its namespace.
type fact func(*Input)

func paused(in *Input) { in.Config.Annotations = map[string]string{v1alpha1.AnnotationPaused: "true"} }

func deletedNow(in *Input)     { in.Config.DeletionTimestamp = new(metav1.NewTime(now)) }
func twoDaysLater(in *Input)   { in.Now = now.Add(48 * time.Hour) }
func profileMissing(in *Input) { in.Config.Spec.Profile = "standrad" }
func terminating(in *Input)    { in.Namespace.DeletionTimestamp = new(metav1.NewTime(now)) }
func policyOrphan(in *Input)   { in.Config.Spec.DeletionPolicy = v1alpha1.DeletionPolicyOrphan }
func oneDayOfGrace(in *Input)  { in.Config.Spec.DeletionGracePeriod = "1d" }
func noGrace(in *Input)        { in.Config.Spec.DeletionGracePeriod = "0s" }
func policyRetain(in *Input)   { in.Config.Spec.DeletionPolicy = v1alpha1.DeletionPolicyRetain }
func unused(in *Input)         { in.Unused = map[string]bool{in.Namespace.Name: true} }
func guarded(in *Input)        { in.Namespace.Labels = map[string]string{v1alpha1.LabelGuard: "true"} }
func declaredElsewhere(in *Input) {
	in.Team.DeclaredElsewhere = map[string]bool{in.Namespace.Name: true}
}
func offeredToAnother(in *Input) {
	in.Namespace.Annotations = map[string]string{v1alpha1.AnnotationAdopt: "b"}
}
func deletionUnclear(in *Input)  { in.EndUnclear = true }
func uninstallOrphans(in *Input) { in.Uninstall = v1alpha1.DeletionPolicyOrphan }
func uninstallCleans(in *Input)  { in.Uninstall = v1alpha1.DeletionPolicyDelete }
func fromOutside(in *Input)      { in.SettingsUnknown = true }
func noFinalizer(in *Input)      { in.Config.Finalizers, in.Unprotected = nil, true }
func inConflict(in *Input)       { in.Claim = tenancy.Claim{Verdict: tenancy.Conflict} }
func namespaceAbsent(in *Input)  { in.Namespace, in.Claim.Verdict = nil, tenancy.Create }
func quarantined(in *Input)      { in.Config.Spec.Quarantine = &v1alpha1.Quarantine{Reason: "INC-1"} }
func namespaceAdopted(in *Input) { in.Claim.Origin = v1alpha1.OriginAdopted }

func tenantWith(facts ...fact) Tenant {
	in := Input{
		Config:    &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "a", Finalizers: []string{v1alpha1.Finalizer}}},
		Namespace: &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(now)}},
		Claim:     tenancy.Claim{Verdict: tenancy.Keep, Origin: v1alpha1.OriginCreated}, Now: now,
	}
	for _, apply := range facts {
		apply(&in)
	}
	return Config(in)
}

func TestEveryModeAgainstEveryWriteGroup(t *testing.T) {
	groups := []object.WriteGroup{object.Record, object.Guardrail, object.Access, object.Content, object.Ownership, object.Traffic}
	letters := map[Verdict]string{Hold: "-", Tighten: "t", Write: "W", Remove: "X"}
	want := map[Mode]string{
		Unmanaged: "------", Active: "WWWWW-", Incomplete: "Wtt-t-", Paused: "t-t-t-", Terminating: "--t---", Undecided: "--t---",
		Orphaning: "WWWtX-", Releasing: "W-t-X-", Retaining: "WtXtX-", LeftBehind: "t---X-", Deleting: "X-X---",
		Dropped: "W-X-X-", Quarantined: "WtW-XX", Contained: "W-W-XX",
		Contained + 1: "------", // A mode that the table does not know.
	}
	require.Len(t, table, len(want)-2)
	for mode := Unmanaged; mode <= Contained+1; mode++ {
		var row string
		for _, group := range groups {
			row += letters[mode.Verdict(group)]
		}
		require.Equal(t, want[mode], row, "mode %d", mode)
		require.Equal(t, Hold, mode.Verdict(object.Traffic+1))
	}
}

func TestTheModeThatWins(t *testing.T) {
	for i, c := range []struct {
		facts          []fact
		mode           Mode
		deletionAction DeletionAction
	}{
		{nil, Active, Keep},
		{[]fact{namespaceAbsent}, Active, Keep},
		{[]fact{namespaceAbsent, noFinalizer}, Unmanaged, Keep},
		{[]fact{noFinalizer}, Active, Keep},
		{[]fact{inConflict}, Unmanaged, Keep},
		{[]fact{profileMissing}, Incomplete, Keep},
		{[]fact{profileMissing, paused}, Paused, Keep},
		{[]fact{paused, terminating}, Terminating, Keep},
		{[]fact{deletedNow}, Retaining, Release},
		{[]fact{deletedNow, unused}, Deleting, Wait},
		{[]fact{deletedNow, unused, twoDaysLater}, Retaining, Release},
		{[]fact{deletedNow, unused, guarded}, Retaining, Release},
		{[]fact{deletedNow, unused, oneDayOfGrace}, Retaining, Release},
		{[]fact{deletedNow, unused, declaredElsewhere}, Retaining, Release},
		{[]fact{deletedNow, noGrace, declaredElsewhere}, Retaining, Release},
		{[]fact{deletedNow, noGrace, offeredToAnother}, Retaining, Release},
		{[]fact{deletedNow, noGrace, paused, profileMissing}, Deleting, Wait},
		{[]fact{deletedNow, terminating}, Deleting, Wait},
		{[]fact{deletedNow, namespaceAbsent}, Unmanaged, Release},
		{[]fact{deletedNow, inConflict}, Unmanaged, Release},
		{[]fact{deletedNow, noFinalizer}, Unmanaged, Release},
		{[]fact{deletedNow, deletionUnclear}, Undecided, Wait},
		{[]fact{deletedNow, namespaceAdopted, unused}, Retaining, Release},
		{[]fact{deletedNow, policyRetain, profileMissing}, Dropped, Release},
		{[]fact{deletedNow, policyRetain, terminating}, Deleting, Release},
		{[]fact{uninstallCleans, policyRetain, fromOutside}, Dropped, Release},
		{[]fact{uninstallOrphans, policyRetain}, Orphaning, Release},
		{[]fact{deletedNow, policyOrphan, paused}, Orphaning, Release},
		{[]fact{deletedNow, policyOrphan, profileMissing}, Releasing, Release},
		{[]fact{deletedNow, policyOrphan, terminating}, Terminating, Release},
		{[]fact{deletedNow, oneDayOfGrace, paused}, Retaining, Release},
		{[]fact{deletedNow, oneDayOfGrace, twoDaysLater}, Retaining, Release},
		{[]fact{deletedNow, oneDayOfGrace, terminating}, Deleting, Wait},
		{[]fact{deletedNow, oneDayOfGrace, uninstallCleans}, Deleting, Release},
		{[]fact{deletedNow, uninstallOrphans}, Orphaning, Release},
		{[]fact{uninstallOrphans}, Orphaning, Release},
		{[]fact{uninstallOrphans, paused}, Releasing, Release},
		{[]fact{uninstallOrphans, fromOutside}, Releasing, Release},
		{[]fact{uninstallCleans}, Undecided, Delete},
		{[]fact{uninstallCleans, policyOrphan}, Orphaning, Release},
		{[]fact{uninstallCleans, noFinalizer}, Unmanaged, Release},
		{[]fact{uninstallCleans, inConflict}, Unmanaged, Release},
		{[]fact{quarantined}, Quarantined, Keep},
		{[]fact{quarantined, paused, profileMissing}, Quarantined, Keep},
		{[]fact{quarantined, namespaceAbsent}, Quarantined, Keep},
		{[]fact{quarantined, namespaceAbsent, paused}, Paused, Keep},
		{[]fact{quarantined, inConflict}, Unmanaged, Keep},
		{[]fact{quarantined, terminating}, Terminating, Keep},
		{[]fact{quarantined, deletedNow}, Contained, Release},
		{[]fact{quarantined, deletedNow, oneDayOfGrace, twoDaysLater}, Contained, Release},
		{[]fact{quarantined, uninstallOrphans}, Contained, Release},
		{[]fact{quarantined, uninstallCleans}, Contained, Release},
	} {
		tenant := tenantWith(c.facts...)
		require.Equal(t, fmt.Sprint(c.mode, c.deletionAction), fmt.Sprint(tenant.Home.Mode, tenant.DeletionAction), "case %d", i)
	}
}

func TestOnlyAnUnwantedNamespaceIsDeletedAfterItsTenant(t *testing.T) {
	past, future := tenancy.Departure{DeleteAfter: now}, tenancy.Departure{DeleteAfter: now.Add(time.Second)}
	held := tenancy.Departure{DeleteAfter: now, Postponed: tenancy.HeldPast}
	for i, c := range []struct {
		departure tenancy.Departure
		wanted    bool
		uninstall v1alpha1.DeletionPolicy
		mode      Mode
	}{
		{tenancy.Departure{}, false, v1alpha1.DeletionPolicyDelete, Unmanaged},
		{tenancy.Departure{Orphaned: true}, false, v1alpha1.DeletionPolicyDelete, LeftBehind},
		{future, false, "", LeftBehind},
		{past, false, "", Deleting},
		{past, true, "", Releasing},
		{held, true, "", LeftBehind},
		{held, false, "", Releasing},
		{past, false, v1alpha1.DeletionPolicyOrphan, Releasing},
		{future, false, v1alpha1.DeletionPolicyDelete, Deleting},
		{past, true, v1alpha1.DeletionPolicyDelete, Releasing},
	} {
		namespace := &corev1.Namespace{}
		tenancy.Record{Owner: "a", Departure: c.departure}.WriteTo(namespace)
		require.Equal(t, c.mode, Leftover(namespace, c.wanted, c.uninstall, Uptime{}, now).Mode, "case %d", i)
	}
}

// Covers goes by this order, and not by the rules.
func TestEachClusterRoleAllowsAllThatTheOneBelowDoes(t *testing.T) {
	rules := clusterRoleRules()
	for i, role := range ladder[1:] {
		require.True(t, covers(rules[role], rules[ladder[i]]), role)
		require.False(t, covers(rules[ladder[i]], rules[role]), role)
		require.Equal(t, role == v1alpha1.RoleAdmin || role == v1alpha1.RoleOwner, covers(rules[role], frozenAdminRules), role)
		require.Equal(t, role == v1alpha1.RoleOwner, covers(rules[role], frozenOwnerRules()), role)
	}
}

func TestADeadlineThatNoManagerSawPassIsMovedOnce(t *testing.T) {
	restarted, running := Uptime{Since: now, SawAhead: func(types.UID) bool { return false }}, Uptime{Since: now.Add(-48 * time.Hour), SawAhead: func(types.UID) bool { return false }}
	past, old := now.Add(-time.Minute), now.Add(-72*time.Hour)
	for name, c := range map[string]struct {
		departure tenancy.Departure
		created   time.Time
		uptime    Uptime
		moved     time.Duration
	}{
		"an outage":               {tenancy.Departure{DeleteAfter: past, GracePeriod: "7d"}, old, restarted, time.Hour},
		"a short period":          {tenancy.Departure{DeleteAfter: past, GracePeriod: "90s"}, old, restarted, 90 * time.Second},
		"an earlier release's":    {tenancy.Departure{DeleteAfter: past}, old, restarted, time.Hour},
		"a restore":               {tenancy.Departure{DeleteAfter: past, GracePeriod: "7d", Postponed: "before the backup"}, now, running, time.Hour},
		"a second outage":         {tenancy.Departure{DeleteAfter: past, GracePeriod: "7d", Postponed: "uid"}, old, restarted, 0},
		"a manager that ran":      {tenancy.Departure{DeleteAfter: past, GracePeriod: "7d"}, old, running, 0},
		"set to the past by hand": {tenancy.Departure{DeleteAfter: old, GracePeriod: "7d"}, now, Uptime{Since: now, SawAhead: func(types.UID) bool { return true }}, 0},
	} {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{UID: "uid", CreationTimestamp: metav1.NewTime(c.created)}}
		tenancy.Record{Owner: "a", Departure: c.departure}.WriteTo(namespace)
		left := Leftover(namespace, false, "", c.uptime, now)
		if require.Equal(t, c.moved == 0, left.Mode == Deleting, name); c.moved > 0 {
			require.Equal(t, now.Add(c.moved), left.Record.DeleteAfter, name)
			left.Record.WriteTo(namespace)
			later := now.Add(2 * time.Hour)
			require.Equal(t, Deleting, Leftover(namespace, false, "", Uptime{Since: later, SawAhead: restarted.SawAhead}, later).Mode, name)
		}
	}
}
