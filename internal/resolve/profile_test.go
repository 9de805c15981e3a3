package resolve

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// story is a tenant whose home namespace keeps the record of each pass.
type story struct {
	t    *testing.T
	home *corev1.Namespace
}

// pass takes the profiles as "name: {spec}".
func (s *story) pass(spec string, profiles ...string) Namespace {
	config := &v1alpha1.UserConfig{ObjectMeta: metav1.ObjectMeta{Name: "a", UID: "u"}, Spec: decoded[v1alpha1.UserConfigSpec](s.t, "{identity: {username: abc}, "+spec+"}")}
	var all []*v1alpha1.TenantProfile
	for _, profile := range profiles {
		name, fields, _ := strings.Cut(profile, ": ")
		all = append(all, &v1alpha1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: decoded[v1alpha1.TenantProfileSpec](s.t, fields)})
	}
	home := Config(Input{Config: config, Profiles: NewProfiles(all...), Namespace: s.home, Claim: tenancy.Decide(config, s.home, ""), Now: now}).Home
	s.home = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: home.Name}}
	home.Record.WriteTo(s.home)
	return home
}

const (
	gold    = "gold: {resourceQuota: {pods: 5}, deletionGracePeriod: 30d, members: [{kind: Group, name: sre, role: admin}]}"
	company = "company: {default: true, resourceQuota: {secrets: 5}, deletionGracePeriod: 1h, members: [{kind: Group, name: sre, role: viewer}]}"
)

func TestAProfileOfWhichOnlyAPartIsRecordedIsNotTakenForTheWhole(t *testing.T) {
	s := story{t: t}
	s.pass("profiles: [gold]", gold)
	s.pass("profiles: [glod]", gold)
	home := s.pass("profiles: [gold]")
	require.Equal(t, Incomplete, home.Mode)
	require.EqualValues(t, "30d", home.Spec.DeletionGracePeriod)
	require.Equal(t, Active, s.pass("profiles: [gold]", gold).Mode)
}

func TestAMistypedProfileShortensNoGracePeriodAndKeepsNoMember(t *testing.T) {
	s := story{t: t}
	s.pass("profile: gold", gold, company)
	for range 2 {
		home := s.pass("profile: glod, profiles: [short]", gold, company, "short: {deletionGracePeriod: 1m}")
		require.EqualValues(t, "30d", home.Spec.DeletionGracePeriod)
		require.Equal(t, decoded[[]v1alpha1.Member](t, "[{kind: Group, name: sre, role: viewer}]"), home.Spec.Members)
	}
}

func TestADeletedDefaultLosesItsMembersAlsoInATenantThatNamesIt(t *testing.T) {
	s := story{t: t}
	require.NotEmpty(t, s.pass("profile: company", company).Spec.Members)
	home := s.pass("profile: company")
	require.Empty(t, home.Spec.Members)
	require.Equal(t, v1alpha1.Quota{"secrets": "5"}, home.Spec.ResourceQuota)
	require.Equal(t, v1alpha1.ReasonProfileUnavailable, home.ProfileProblem.Reason)
}

func TestTheLossOfAProfileGivesItsMembersNoLargerRole(t *testing.T) {
	const wide = "wide: {members: [{kind: User, name: a, role: admin}, {kind: User, name: b, role: viewer}, {kind: User, name: c, role: admin}, {kind: User, name: d, role: admin}]}"
	s := story{t: t}
	s.pass("profiles: [wide, narrow]", wide, "narrow: {members: [{kind: User, name: a, role: tester}, {kind: User, name: b, role: admin}, {kind: User, name: c, clusterRole: dba}, {kind: User, name: e, role: admin}]}")
	for range 2 {
		require.Equal(t, decoded[[]v1alpha1.Member](t, "[{kind: User, name: a, role: tester}, {kind: User, name: b, role: viewer}, {kind: User, name: d, role: admin}]"),
			s.pass("profiles: [wide, narrow]", wide).Spec.Members)
	}
}

func TestWhatANamespaceSaysOfProfilesBeforeItIsAdoptedCountsForNothing(t *testing.T) {
	s := story{t, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "a-namespace", Annotations: map[string]string{
		v1alpha1.AnnotationAdopt: "a", v1alpha1.AnnotationProfiles: `[{"name": "forged", "spec": {"default": true, "namespace": {"podSecurity": "privileged"}}}]`,
	}}}}
	home := s.pass("")
	require.Equal(t, tenancy.Adopt, home.Claim.Verdict)
	require.Nil(t, home.Spec.Namespace)
	require.Empty(t, home.Record.Profiles)
}

func TestAProfileThatDoesNotFitStillKeepsTheDataAndPushesNoOtherOut(t *testing.T) {
	bulk := func(kib int) string { return "namespace: {annotations: {a: " + strings.Repeat("x", kib<<10) + "}}" }
	keep := "keep: {deletionPolicy: Orphan, " + bulk(70) + "}"
	home := (&story{t: t}).pass("profiles: [keep]", keep, "big: {default: true, "+bulk(70)+"}")
	require.Equal(t, Incomplete, home.Mode)
	require.Equal(t, v1alpha1.DeletionPolicyOrphan, home.Spec.DeletionPolicy)

	s := story{t: t}
	s.pass("profiles: [keep]", keep)
	home = s.pass("profiles: [keep]", keep, "big: {default: true, "+bulk(120)+"}")
	require.Contains(t, home.ProfileProblem.Message, "TenantProfile/big")
	require.Less(t, len(home.Record.Profiles), largestSnapshots)
}
