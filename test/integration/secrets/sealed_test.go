package secrets

import (
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

type data = map[string]string

func TestSealedSecretsArriveFollowChangesAndGo(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Tenant(t, "")
	for _, scope := range []string{"strict", "namespace-wide", "cluster-wide", "strict"} {
		value := fmt.Sprintf("%s %d", scope, fixture.Serial.Add(1))
		x.Edit(fixture.Secrets(s.Kubeseal(x, "theirs", scope, value), s.Seal(x, "ours", "--scope", scope, "--from-literal", "a="+value))).Ready()
		x.Holds("theirs", data{"a": value}).Holds("ours", data{"a": value})
	}
	x.StaysQuiet()

	sealed := x.Child("SealedSecret/ours")
	for _, damage := range []string{`spec: {encryptedData: {b: AgAB}}`, `spec: {template: {type: kubernetes.io/tls}}`, `metadata: {labels: null}`} {
		want := fixture.Field(sealed.Get(), "spec.encryptedData") + fixture.Field(sealed.Get(), "spec.template.type") + fixture.Field(sealed.Get(), "metadata.labels")
		sealed.Patch(damage)
		x.Revisit().Ready()
		require.Equal(t, want, fixture.Field(sealed.Get(), "spec.encryptedData")+fixture.Field(sealed.Get(), "spec.template.type")+fixture.Field(sealed.Get(), "metadata.labels"))
	}

	x.Edit("secrets: null").Ready().Child("SealedSecret/ours").IsAbsent()
	x.Child("Secret/ours").Goes()
}

func TestSealKeepsEveryByteAndTheSecretsType(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	const binary, login = "\x00\xff\r\n\xef\xbb\xbf", `{"auths":{"registry.example.com":{"auth":"YTpi"}}}`
	x.Apply("serviceAccounts: [{name: app, imagePullSecrets: [pull]}]\n" + fixture.Secrets(
		s.Seal(x, "mixed", "--from-literal", "odd=a=b, \"c\" {{ .d }}", "--from-literal", "empty=", "--from-file", fixture.WriteFile(t, "blob.bin", binary),
			"--from-env-file", fixture.WriteFile(t, "app.env", "\xef\xbb\xbf# note\r\nHOST=db\r\n")),
		s.Seal(x, "web", "--type", "kubernetes.io/tls", "--from-literal", "tls.crt=C", "--from-literal", "tls.key=K"),
		s.Seal(x, "pull", "--type", "kubernetes.io/dockerconfigjson", "--from-file", ".dockerconfigjson="+fixture.WriteFile(t, "config.json", login)),
	)).Ready()

	x.Holds("mixed", data{"odd": `a=b, "c" {{ .d }}`, "empty": "", "blob.bin": binary, "HOST": "db"}).Holds("pull", data{".dockerconfigjson": login})
	for name, want := range map[string]corev1.SecretType{"mixed": "Opaque", "web": corev1.SecretTypeTLS, "pull": corev1.SecretTypeDockerConfigJson} {
		got, _ := x.Secret(t, name)
		require.Equal(t, want, got)
	}
}

func TestSealFindsTheCertificateAndTheNamespaceInTheCluster(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Tenant(t, fmt.Sprintf("namespace: {name: own%d}", fixture.Serial.Add(1)))
	s.Object(t, "kube-system", "Service/sealed-secrets-controller").Create(`spec: {ports: [{name: http, port: 8080}]}`)
	// The API server will not proxy to loopback, so this proxy takes that one hop for it.
	proxy, err := s.StartProxy()
	require.NoError(t, err)
	defer proxy.Stop()
	controller, err := url.Parse(s.Sealer.URL)
	require.NoError(t, err)
	const hop = "/api/v1/namespaces/kube-system/services/http:sealed-secrets-controller:http/proxy"
	proxy.Intercept(func(_ harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasPrefix(r.URL.Path, hop) {
			next = http.StripPrefix(hop, httputil.NewSingleHostReverseProxy(controller))
		}
		next.ServeHTTP(w, r)
	})
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, harness.WriteKubeconfig(proxy.Through(s.Config), kubeconfig))

	x.Patch("spec:\n  secrets:\n  " + strings.ReplaceAll(s.MustZoperator(t, "seal", x.Name, "db", "--from-literal", "a=b", "--kubeconfig", kubeconfig), "\n", "\n  "))
	x.Ready().Holds("db", data{"a": "b"})
}

func TestCiphertextThatDoesNotDecryptSaysHowToSealAndKeepsTheOlderSecret(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	remedy := fmt.Sprintf(`for the namespace %q and the name "db"`, x.NS)
	x.Apply(fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=lost", "--namespace", "default"))).Fails(v1alpha1.ReasonSecretFailed, remedy, "no key could decrypt")
	x.User().May("list pods")
	x.Edit(fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=good"))).Ready()

	for _, bad := range []string{
		s.Seal(x, "db", "--from-literal", "a=other-key", "--cert", filepath.Join(s.Dir, "server.crt")),
		s.Seal(x, "db", "--from-literal", "a=other-namespace", "--namespace", "default"),
		`{name: db, type: sealed, sealedSecret: {encryptedData: {a: encrypted-value}}}`,
	} {
		x.Edit(fixture.Secrets(bad)).Fails(v1alpha1.ReasonSecretFailed, remedy).Holds("db", data{"a": "good"})
	}
	x.Edit(fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=better"))).Ready().Holds("db", data{"a": "better"})
}

func TestAForeignSecretIsNeverOverwrittenAndItsRemovalHeals(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Tenant(t, "")
	s.PutInVault(x, "fetched", fixture.Fields{"a": "ours"})
	var checks []func()
	for _, name := range []string{"sealed", "fetched"} {
		checks = append(checks, fixture.Untouched(x.Child("Secret/"+name).Create(`{stringData: {a: theirs}, metadata: {annotations: {sealedsecrets.bitnami.com/managed: "true"}}}`)))
	}
	x.Edit(fixture.Secrets(s.Seal(x, "sealed", "--from-literal", "a=ours"), s.VaultEntry(x, "fetched", "credentials: {secretKey: "+s.VaultToken(x)+"}")))
	x.Fails(v1alpha1.ReasonResourceConflict, "left alone", "1 more").StaysQuiet()
	for _, stillUntouched := range checks {
		stillUntouched()
	}

	x.Child("Secret/sealed").Delete()
	x.Child("Secret/fetched").Delete()
	x.Ready().Holds("sealed", data{"a": "ours"}).Holds("fetched", data{"a": "ours"})
}

func TestASecretThatAdmissionRefusedArrivesOnceItIsAllowed(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	lift := x.RefuseWrites("secrets", "Secret", "{}", "'no room'")
	x.Apply(fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=b"))).Fails(v1alpha1.ReasonSecretFailed, "no room")
	lift()
	x.Ready().Holds("db", data{"a": "b"})
}

func TestASecretRestoredWithoutItsOwnerIsTakenUpAgain(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	x.Apply(fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=old"))).Ready()
	saved := &unstructured.Unstructured{Object: fixture.Content(x.Child("Secret/db").Get())}
	saved.SetOwnerReferences(nil)
	x.Edit("secrets: null").Ready().Child("Secret/db").Goes()
	require.NoError(t, x.API.Create(t.Context(), saved))

	x.Edit(fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=new"))).Ready().Holds("db", data{"a": "new"})
}

func TestASealedSecretThatIsEditedByHandIsReportedAndNotOverwritten(t *testing.T) {
	s := fixture.WithSecrets(t)
	x := s.Pick(t)
	x.Apply("clusterRoles: [admin]\n" + fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=1", "--from-literal", "b=2"))).Ready()
	secret := x.Child("Secret/db").By(x.User().May("patch secrets"))
	for _, edit := range []string{
		"stringData: {a: edited}", "stringData: {c: added}", "data: {b: null}", "data: null",
		"{stringData: {a: edited}, metadata: {labels: null, annotations: null}}",
	} {
		secret.Patch(edit)
		stillUntouched := fixture.Untouched(secret)
		x.Fails(v1alpha1.ReasonSecretFailed, `the Secret "db" was edited`, "delete the Secret").StaysQuiet()
		stillUntouched()
		secret.Delete()
		x.Ready().ComesToHold("db", data{"a": "1", "b": "2"})
	}

	secret.Patch("metadata: {labels: {team: a}, annotations: {note: b}}")
	x.Revisit().Ready()
	secret.Patch("metadata: {labels: null}")
	x.Revisit().Ready()
	secret.Patch("stringData: {a: unseen-by-the-cache}")
	x.Fails(v1alpha1.ReasonSecretFailed, "was edited")
	x.Edit(fixture.Secrets(s.Seal(x, "db", "--from-literal", "a=3"))).Ready().Holds("db", data{"a": "3"})
}
