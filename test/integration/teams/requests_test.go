package teams

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// passDeadline is an admin's edit of the record: no lifetime is short enough to pass at once and long enough for a busy machine.
func passDeadline(request fixture.Request) {
	record, _, _ := strings.Cut(request.For.Space().Get().GetAnnotations()[v1alpha1.AnnotationRequest], `"deadline"`)
	request.For.Space().Patch(fmt.Sprintf(`metadata: {annotations: {%q: %q}}`, v1alpha1.AnnotationRequest, record+`"deadline":"2020-01-01T00:00:00Z"}`))
}

func TestWhatMembersDidWhileTheManagerWasDownCounts(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, offering)
	extended, replaced, restored := x.Ask("a", "lifetime: 1h").Ready(), x.Ask("b", "lifetime: 1h").Ready(), x.Ask("c", "").Ready()
	dataSurvives, restoredSurvives, former := extended.For.KeepData(), restored.For.KeepData(), replaced.For.Space().Get().GetUID()

	e.Manager.Kill()
	extended.Patch("spec: {lifetime: 2d}")
	passDeadline(extended)
	replaced.Delete()
	x.Ask("b", "")
	restored.Delete()
	x.Ask("c", "")
	e.RestartManager(t)

	restored.Ready()
	restoredSurvives()

	extended.Ready()
	dataSurvives()
	require.NotEqual(t, former, replaced.Ready().For.Space().Get().GetUID())
}

func TestAnotherTenantsEntryOverARequestedNamespaceWaitsForAnAdmin(t *testing.T) {
	e := fixture.Shared(t)
	x, other := e.Tenant(t, offering), e.Tenant(t, "")
	wanted, spared := x.Ask("a", "lifetime: 1d").Ready(), x.Ask("b", "lifetime: 1d").Ready()
	dataSurvives, sparedSurvives := wanted.For.KeepData(), spared.For.KeepData()
	entry := "{name: a, namespace: {name: " + wanted.For.NS + "}}"
	other.Edit("namespaces: [" + entry + ", {name: b, namespace: {name: " + spared.For.NS + "}}]").At(spared.For.NS).IsListed(v1alpha1.NamespaceError)
	spared.Delete()
	x.Revisit().Revisit()
	sparedSurvives()

	invite(other, wanted.For)
	other.At(wanted.For.NS).IsListed(v1alpha1.NamespaceActive).User().May(look)
	wanted.For.Developer().MayNot(look)
	wanted.Is(v1alpha1.ReasonNameTaken)
	wanted.Delete()
	x.Revisit().Revisit()

	other.Edit("namespaces: [" + entry + "]").Ready()
	spared.For.Space().Goes()
	dataSurvives()
}

func TestAWaitingRequestLearnsThatSelfServiceIsOff(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 1, maxLifetime: 1h}")
	request := x.Ask("a", "lifetime: 2h").AsAdmin()
	request.Is(v1alpha1.ReasonLifetimeTooLong)
	x.Edit("selfService: null").Ready()
	request.Is(v1alpha1.ReasonSelfServiceOff)
}

func TestARequestCannotHaveAnEntrysShortName(t *testing.T) {
	x := fixture.Shared(t).Pick(t)
	x.Apply(offering + "namespaces: [{name: prod, namespace: {name: " + x.Name + "-prod}}]").Ready()
	request := x.Ask("prod", "")
	request.Is(v1alpha1.ReasonNameTaken, "short name")
	request.For.Space().IsAbsent()
}

func TestTheStatusAndThePlanNameWhatAThawDeletes(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, offering)
	expiring, deleted := x.Ask("a", "lifetime: 1h").Ready(), x.Ask("b", "").Ready().AsAdmin()
	x.Ask("c", "").Ready()
	x.Edit("frozen: true").Ready()
	passDeadline(expiring)
	deleted.Delete()
	x.Warns(v1alpha1.WarningDeletionDue, expiring.For.NS, deleted.For.NS, "frozen")
	expiring.Is(v1alpha1.ReasonResourcesCreated, "lifetime is over", "frozen")
	require.Regexp(t, x.Name+".*Frozen, DeletionDue", e.MustZoperator(t, "status"))

	deletedBy := func(spec string) []string {
		return e.Plan(t, fixture.AsJSON(t, x.Manifest(spec).Object), "--live").Summary.DeletedNamespaces
	}
	require.Empty(t, deletedBy(offering+"frozen: true"))
	require.Empty(t, deletedBy(offering), "a freeze that was set by hand stays")
	require.ElementsMatch(t, []string{expiring.For.NS, deleted.For.NS}, deletedBy(offering+"frozen: false"))
}
