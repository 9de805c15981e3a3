package secrets

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const shareable = `metadata: {labels: {` + v1alpha1.LabelShareable + `: "true"}}`

// platform returns a namespace of no tenant.
func platform(t *testing.T, e *fixture.Env) *fixture.Tenant {
	p := e.Pick(t)
	p.Space().Create("{}")
	return p
}

func copyOf(source *fixture.Tenant, kind, name, more string) string {
	return fmt.Sprintf("{kind: %s, namespace: %s, name: %s, %s}", kind, source.NS, name, more)
}

func TestACopyFollowsItsSourceIsRepairedAndOutlivesIt(t *testing.T) {
	s := fixture.WithSecrets(t)
	p := platform(t, s.Env)
	login := `{metadata: {labels: {` + v1alpha1.LabelShareable + `: "true", private: a}, annotations: {private: a}}, type: kubernetes.io/basic-auth, stringData: {username: u, password: one}}`
	secret, settings := p.Child("Secret/registry").Create(login), p.Child("ConfigMap/ca").Create("{"+shareable+", data: {a: one}, binaryData: {b: AAE=}}")
	profile := s.Profile(t, "copies: ["+copyOf(p, "Secret", "registry", "as: pull")+"], serviceAccounts: [{name: default, imagePullSecrets: [pull]}]")
	x := s.Tenant(t, "{profile: "+profile.Name+", namespaces: [{name: dev}], copies: ["+copyOf(p, "ConfigMap", "ca", "")+"]}")
	dev, pull, ca := x.Further("dev"), x.Child("Secret/pull"), x.Child("ConfigMap/ca")
	kind, _ := dev.Holds("pull", data{"username": "u", "password": "one"}).Secret(t, "pull")
	require.Equal(t, corev1.SecretTypeBasicAuth, kind)
	require.NotRegexp(t, "private|shareable", fixture.Field(pull.Get(), "metadata"))
	require.Equal(t, "map[b:AAE=]", fixture.Field(ca.Get(), "binaryData"))
	dev.Child("ConfigMap/ca").IsAbsent()
	x.StaysQuiet()

	secret.Patch("stringData: {password: two}")
	settings.Patch("{data: {a: null, c: two}}")
	dev.ComesToHold("pull", data{"username": "u", "password": "two"})
	x.ComesToHold("pull", data{"username": "u", "password": "two"})
	ca.ComesToHave("data", "map[c:two]")
	for _, damage := range []func(fixture.Object){
		func(o fixture.Object) { o.Delete() },
		func(o fixture.Object) { o.Patch("data: {password: b3RoZXI=, more: b3RoZXI=}") },
		func(o fixture.Object) { o.Patch("{immutable: true, data: {more: b3RoZXI=}}") },
		func(o fixture.Object) { o.Patch("{metadata: {labels: null, annotations: null}}") },
	} {
		for _, copied := range []fixture.Object{pull, ca} {
			x.Revisit().Ready()
			fixture.ComesBack(copied, func() { damage(copied) })
		}
	}

	x.Revisit().Ready()
	stays := []func(){fixture.Untouched(pull), fixture.Untouched(dev.Child("Secret/pull")), fixture.Untouched(ca)}
	secret.Delete()
	x.Fails(v1alpha1.ReasonSourceUnavailable, "Secret/pull", p.NS+"/registry", "does not exist")
	settings.Patch("{metadata: {labels: null}, data: {c: private}}")
	x.Reaches(func(c *assert.CollectT, status *v1alpha1.UserConfigStatus) {
		require.Contains(c, fixture.ResourceStatus(status, "ConfigMap/ca").Message, "lacks the label")
	}).StaysQuiet()
	for _, untouched := range stays {
		untouched()
	}

	secret.Create("{" + shareable + ", stringData: {token: three}}")
	x.Edit("copies: null").Ready().Holds("pull", data{"token": "three"})
	ca.IsAbsent()
	settings.Get()
}

func TestOnlyALabelledSourceIsCopiedAndOnlyOntoAFreeName(t *testing.T) {
	s := fixture.WithSecrets(t)
	p := platform(t, s.Env)
	source := p.Child("Secret/private").Create(`{metadata: {labels: {` + v1alpha1.LabelShareable + `: "yes"}}, stringData: {a: shared}}`)
	x := s.Tenant(t, fixture.Developers)
	theirs := x.Child("Secret/taken").Create("stringData: {a: theirs}")
	x.Edit("copies: ["+copyOf(p, "Secret", "private", "")+", "+copyOf(p, "Secret", "private", "as: taken")+"]").Fails(v1alpha1.ReasonSourceUnavailable, "lacks the label "+v1alpha1.LabelShareable+"=true")
	x.Child("Secret/private").IsAbsent()
	x.Developer().May("list pods")

	source.Patch(shareable)
	x.Fails(v1alpha1.ReasonResourceConflict, "Secret/taken").Holds("taken", data{"a": "theirs"}).Holds("private", data{"a": "shared"})
	x.Edit("copies: ["+copyOf(p, "Secret", "private", "")+"]").Ready().Holds("taken", data{"a": "theirs"})
	x.Edit("copies: [" + copyOf(p, "Secret", "private", "as: taken") + "]").Fails(v1alpha1.ReasonResourceConflict)
	theirs.Delete()
	x.Ready().Holds("taken", data{"a": "shared"})

	x.Edit("copies: ["+copyOf(p, "Secret", "private", "as: zoperator-a")+"]").Fails(v1alpha1.ReasonSpecInvalid, "reserved")
	x.Edit("copies: ["+copyOf(p, "Secret", "private", "")+", "+copyOf(p, "Secret", "other", "as: private")+"]").Fails(v1alpha1.ReasonSpecInvalid, "two entries")
}

func TestTheTenantThatHasASourceKeepsItAsItsOwn(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Tenant(t, "")
	source := fixture.Untouched(x.Child("Secret/registry").Create("{" + shareable + ", stringData: {a: b}}"))
	profile := s.Profile(t, "copies: ["+copyOf(x, "Secret", "registry", "")+"]")
	x.Edit("namespaces: [{name: dev}], profile: "+profile.Name).Ready().Further("dev").Holds("registry", data{"a": "b"})
	x.Edit("profile: null").Ready().Further("dev").Child("Secret/registry").IsAbsent()
	source()
}

func TestAnEntryCanChangeBetweenSealedAndCopied(t *testing.T) {
	s := fixture.WithSecrets(t)
	p, x := platform(t, s.Env), s.Pick(t)
	p.Child("Secret/pull").Create("{" + shareable + ", stringData: {a: copied}}")
	sealed, copies := fixture.Secrets(s.Seal(x, "pull", "--from-literal", "a=sealed")), "copies: ["+copyOf(p, "Secret", "pull", "")+"]"
	x.Apply(sealed).Ready()
	x.Edit(copies).Fails(v1alpha1.ReasonSpecInvalid, "also an entry of secrets").Holds("pull", data{"a": "sealed"})
	x.Edit("secrets: null").Ready().Holds("pull", data{"a": "copied"})
	x.Edit("copies: null, "+sealed).Ready().Holds("pull", data{"a": "sealed"})
}

func TestNoCopiedValueReachesAStatusAnEventALogOrAPlan(t *testing.T) {
	s := fixture.WithSecrets(t)
	p, x := platform(t, s.Env), s.Pick(t)
	source := p.Child("Secret/login").Create("{" + shareable + ", stringData: {password: marker-first-copied}}")
	spec := "copies: [" + copyOf(p, "Secret", "login", "") + "]"
	var seen string
	record := func() {
		for _, format := range []string{"text", "json"} {
			stdout, stderr, _ := s.Zoperator(t, fixture.AsJSON(t, x.Manifest(spec).Object), "plan", "-f", "-", "--live", "-o", format)
			require.Contains(t, stdout, "login")
			seen += stdout + stderr
		}
	}
	record()
	x.Apply(spec).Ready()
	x.RefuseWrites("secrets", "Secret", "stringData: {password: a}", "'refused ' + object.data.password")
	source.Patch("stringData: {password: marker-second-copied}")
	x.Fails(v1alpha1.ReasonRequestFailed, "refused [redacted]").HasEvent(v1alpha1.ReasonRequestFailed, "refused [redacted]")
	spec = "copies: [" + copyOf(p, "Secret", "login", "as: other") + "]"
	record()

	seen += s.MustKubectl(t, "get", "userconfig", x.Name, "-o", "yaml") + s.MustKubectl(t, "get", "namespace", x.NS, "-o", "yaml") + s.MustKubectl(t, "get", "events", "--namespace", "default", "-o", "yaml")
	seen += s.Manager.Log() + s.MustZoperator(t, "explain", x.Name) + s.MustZoperator(t, "status", x.Name)
	for _, marker := range []string{"marker-first-copied", "marker-second-copied"} {
		require.NotContains(t, seen, marker)
		require.NotContains(t, seen, base64.StdEncoding.EncodeToString([]byte(marker)))
	}
}

func TestTheManagerReadsNothingForItsShareableLabel(t *testing.T) {
	s := fixture.WithSecrets(t)
	p := platform(t, s.Env)
	source := p.Child("Secret/wanted").Create("{" + shareable + ", stringData: {a: one}}")
	x := s.Tenant(t, "{clusterRoles: [admin], copies: ["+copyOf(p, "Secret", "wanted", "")+"]}")
	x.User().May("create secrets")
	for i := range 20 {
		x.Child(fmt.Sprint("Secret/bait-", i)).By(x.User()).Create("{" + shareable + ", stringData: {a: b}}")
		x.Child(fmt.Sprint("ConfigMap/bait-", i)).By(x.User()).Create("{" + shareable + "}")
	}
	source.Patch("stringData: {a: two}")
	x.Revisit().ComesToHold("wanted", data{"a": "two"})

	requests := s.Proxy.Requests(func(r harness.Request) bool { return r.Resource == "secrets" || r.Resource == "configmaps" })
	require.NotEmpty(t, requests)
	for _, request := range requests {
		require.False(t, strings.HasPrefix(request.Name, "bait"), "%v", request)
		if request.Name == "" && !request.IsWrite() && !request.DryRun {
			require.Contains(t, request.LabelSelector, "app.kubernetes.io/managed-by", "a list or a watch takes what members can label as shareable: %v", request)
		}
	}
}

func TestARemovedCopyGoesThoughAnAddonIsBroken(t *testing.T) {
	s := fixture.WithSecrets(t)
	p := platform(t, s.Env)
	p.Child("ConfigMap/ca").Create("{" + shareable + "}")
	x := s.Tenant(t, "copies: ["+copyOf(p, "ConfigMap", "ca", "")+"]")
	x.Edit("copies: null, addons: [{name: absent, version: v1}]").Fails(v1alpha1.ReasonAddonInvalid).Child("ConfigMap/ca").Goes()
}

// With this many tenants, the manager confirms them by one list.
func TestARotationReachesManyTenantsButNoTenantWhoseCopyWasJustRemoved(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t, "--max-concurrent-reconciles=2")
	p := platform(t, e)
	source := p.Child("Secret/login").Create("{" + shareable + ", stringData: {a: one}}")
	var many []*fixture.Tenant
	for range 48 {
		many = append(many, e.Pick(t).Apply("{clusterRoles: [], copies: ["+copyOf(p, "Secret", "login", "")+"]}"))
	}
	for _, x := range many {
		x.Ready()
	}
	e.Idle(t, len(many))
	e.FreezeCache("userconfigs")
	history := e.WatchHistory(t, many[0].Child("Secret/login"))
	many[0].Edit("copies: null")
	reads := func() int {
		return len(e.Proxy.Requests(func(r harness.Request) bool { return r.Resource == "userconfigs" && r.Verb == "get" }))
	}
	before := reads()

	source.Patch("stringData: {a: two}")
	for _, x := range many[1:] {
		x.ComesToHold("login", data{"a": "two"})
	}
	for _, moment := range history.Until(many[0].Child("Secret/login").IsDeletedAt) {
		if moment.GetNamespace() == many[0].NS {
			require.Equal(t, base64.StdEncoding.EncodeToString([]byte("one")), fixture.Field(moment.Unstructured, "data.a"))
		}
	}
	require.Less(t, reads()-before, len(many)/2)
}

func TestACopyFollowsASourceThatCannotBeWatched(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	p := platform(t, e)
	source := p.Child("Secret/login").Create("{" + shareable + ", stringData: {a: one}}")
	e.Proxy.Intercept(fixture.Forbid(func(r harness.Request) bool { return r.Namespace == p.NS && r.Verb != "get" }))
	x := e.Tenant(t, "copies: ["+copyOf(p, "Secret", "login", "")+"]")
	source.Patch("stringData: {a: two}")
	x.ComesToHold("login", data{"a": "two"})
}

func TestACopyIsNotDeletedWhileItsReplacementWouldBeRefused(t *testing.T) {
	e := fixture.Shared(t)
	p := platform(t, e)
	source := p.Child("Secret/login").Create("{" + shareable + ", stringData: {username: u}}")
	x := e.Tenant(t, "copies: ["+copyOf(p, "Secret", "login", "")+"]")
	x.Child("Secret/own").Create("{}")
	x.Edit("resourceQuota: {secrets: 1}").Ready()
	copied := x.Child("Secret/login")
	untouched := fixture.Untouched(copied)

	source.Delete()
	source.Create("{" + shareable + ", type: kubernetes.io/basic-auth, stringData: {username: u}}")
	x.Fails(v1alpha1.ReasonRequestFailed, "Secret/login", "exceeded quota")
	untouched()

	x.Edit("resourceQuota: {secrets: 3}").Ready()
	require.Equal(t, "kubernetes.io/basic-auth", fixture.Field(copied.Get(), "type"))
}
