package secrets

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheFirstPodOfAPreviewHasItsPullSecret(t *testing.T) {
	e := fixture.Shared(t)
	p := platform(t, e)
	source := p.Child("Secret/registry").Create("{" + shareable + ", stringData: {a: b}}")
	x := e.Tenant(t, fixture.Developers+"\nselfService: {maxNamespaces: 11, template: {copies: ["+copyOf(p, "Secret", "registry", "as: pull")+"], "+
		"serviceAccounts: [{name: default, imagePullSecrets: [pull]}]}}")
	history := e.WatchHistory(t, x.Child("Secret/pull"), x.Child("ServiceAccount/default"), x.Child("RoleBinding"))
	for i := range 10 {
		preview := x.Ask(fmt.Sprint("pr-", i), "").For
		pod := preview.Child("Pod/first").By(preview.Developer())
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			require.NoError(c, pod.API.Create(t.Context(), pod.With("spec: {containers: [{name: c, image: none}]}")))
		}, fixture.Patience, time.Millisecond)
		require.Equal(t, "[map[name:pull]]", fixture.Field(pod.Get(), "spec.imagePullSecrets"))

		is := func(kind string) func(fixture.Moment) bool {
			return func(m fixture.Moment) bool { return m.GetNamespace() == preview.NS && m.GetKind() == kind }
		}
		moments := history.Until(is("Secret"), is("RoleBinding"))
		require.Less(t, slices.IndexFunc(moments, is("Secret")), slices.IndexFunc(moments, is("RoleBinding")))
	}

	// They are only tried: access does not wait for a source that is missing.
	source.Delete()
	x.Fails(v1alpha1.ReasonSourceUnavailable).Ask("late", "").For.Developer().May("create pods")
}
