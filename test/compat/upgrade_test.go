//go:build compat

package compat

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const trackingID = "tenants:myoperator.01cloud.io/UserConfig:argocd/x"

// fleet is one tenant of each sort, as the first release provisions it.
type fleet struct {
	all []*fixture.Tenant
	// tracked have objects with a copied tracking ID, which is a listed migration.
	tracked []*fixture.Tenant
	// borrower has another tenant's service account as a member, which is another.
	borrower *fixture.Tenant
	// paused has members who wait for their access.
	paused *fixture.Tenant
}

func provision(t *testing.T, s *fixture.SecretsEnv) (f fleet) {
	add := func(x *fixture.Tenant) *fixture.Tenant { f.all = append(f.all, x); return x }
	track := func(spec string) *fixture.Tenant {
		x := add(s.Tenant(t, "ownerReferences: true\n"+spec).Annotate(fixture.TrackingID, trackingID).Revisit())
		f.tracked = append(f.tracked, x)
		return x
	}
	const members = `members: [{kind: User, name: zoe, role: admin}, {kind: Group, name: devs, role: developer}, {kind: User, name: adam, role: admin, expiresAt: "2999-01-01T02:00:00+02:00"}]` + "\n"
	app := s.Addon(t, fixture.Holding(
		fixture.Manifest("v1", "ConfigMap", "plain", "data: {a: b}"), fixture.Workload("Deployment", "web", "replicas: 1"),
		fixture.Manifest("v1", "Service", "web", "spec: {ports: [{port: 80}]}"),
		fixture.Manifest("batch/v1", "Job", "migrate", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: none}]}}}"),
	))
	volume := s.Addon(t, fixture.Holding(fixture.Manifest("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")))
	profile := s.Profile(t, "resourceQuota: {services: 5}, namespace: {labels: {zone: a}}, members: [{kind: Group, name: sre, role: tester}], "+app.At("v1", ""))

	plain := add(s.Tenant(t, ""))
	add(s.Tenant(t, fixture.FullSpec+members+"ownerReferences: true"))
	add(s.Tenant(t, fixture.FullSpec+members+"frozen: true"))
	add(s.Pick(t).Apply(members + "profile: " + profile.Name).RunPods())
	add(s.Pick(t).Apply("addons: [{name: " + s.CoreDNS(t).Name + `, channel: stable, config: {coredns: {Corefile: ".:1053 {\n    whoami\n}\n"}}}]`).RunPods())
	f.borrower = add(s.Tenant(t, "members: [{kind: ServiceAccount, name: ci, namespace: "+plain.NS+", role: developer}]"))

	secretive := add(s.Pick(t))
	s.PutInVault(secretive, "api", fixture.Fields{"a": "b"})
	secretive.Apply(fixture.Secrets(s.Seal(secretive, "db", "--from-literal", "a=b"), s.VaultEntry(secretive, "api", "credentials: {secretKey: "+s.VaultToken(secretive)+"}"))).Ready()

	adopted, foreign := add(s.Pick(t)), add(s.Pick(t))
	adopted.Space().Create("metadata: {annotations: {" + v1alpha1.AnnotationAdopt + ": " + adopted.Name + "}}")
	adopted.Apply(members + "networkPolicy: []\nnamespace: {podSecurity: baseline}").Ready()
	foreign.Space().Create("{}")
	foreign.Apply("").Fails(v1alpha1.ReasonNamespaceConflict)

	f.paused = add(s.Tenant(t, "").Pause().Edit(members).Is(v1alpha1.Deploying, v1alpha1.ReasonPaused))
	for _, policy := range []string{"deletionPolicy: Orphan", "deletionGracePeriod: 1d"} {
		left := add(s.Tenant(t, fixture.FullSpec+policy))
		left.Delete()
		left.Goes()
	}

	track(fixture.FullSpec + "deletionGracePeriod: 1d")
	track(fixture.FullSpec + "deletionPolicy: Orphan").Pause()
	released := track("")
	released.Edit(volume.At("v1", "")).Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing).Edit("addons: null").Ready()
	// The first release leaves the tracking ID on what it orphans during a pause.
	orphan := track("deletionPolicy: Orphan").Pause()
	orphan.Delete()
	orphan.Goes()
	return f
}

// snapshot holds, by Kind/namespace/name, every object that the manager could write, and the pods.
func (f fleet) snapshot(t *testing.T, e *fixture.Env) map[string]*unstructured.Unstructured {
	objects := map[string]*unstructured.Unstructured{}
	lists := []*unstructured.Unstructured{e.Object(t, "", "UserConfig").Blank(), e.Object(t, "", "Pod").Blank()}
	for _, kind := range object.All {
		lists = append(lists, e.Object(t, "", kind.Name()).Blank())
	}
	for _, blank := range lists {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(blank.GroupVersionKind())
		if err := e.Client.List(t.Context(), list); !meta.IsNoMatchError(err) {
			require.NoError(t, err)
		}
		for _, found := range list.Items {
			if fixture.PickedName.MatchString(found.GetNamespace()+found.GetName()) && found.GetNamespace() != v1alpha1.DirectoryNamespace {
				objects[found.GetKind()+"/"+found.GetNamespace()+"/"+found.GetName()] = &found
			}
		}
	}
	return objects
}

// rights asks the API server for all that each subject may do in each namespace, but with wakeups, which earlier releases lack.
func (f fleet) rights(t *testing.T) map[string][]string {
	rights := map[string][]string{}
	for _, x := range f.all {
		for name, groups := range map[string][]string{
			"oidc:" + x.Name: nil, "zoe": nil, "adam": nil, "a-developer": {"devs"}, "an-sre": {"sre"}, "system:serviceaccount:" + f.all[0].NS + ":ci": nil,
		} {
			review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: x.NS}}
			require.NoError(t, x.As(name, groups...).Create(t.Context(), review))
			for _, rule := range review.Status.ResourceRules {
				if !slices.Equal(rule.Resources, []string{"tenantwakeups"}) {
					rights[x.NS+" "+name] = append(rights[x.NS+" "+name], rule.String())
				}
			}
			slices.Sort(rights[x.NS+" "+name])
		}
	}
	return rights
}

// unmigrated is an object without the labels and annotations that an upgrade writes.
func unmigrated(found *unstructured.Unstructured) map[string]any {
	found = found.DeepCopy()
	for _, key := range []string{fixture.TrackingID, fixture.SyncOptions, v1alpha1.AnnotationAnnotations, v1alpha1.AnnotationAccountNamespaces} {
		unstructured.RemoveNestedField(found.Object, "metadata", "annotations", key)
	}
	if found.GetKind() == "Namespace" {
		unstructured.RemoveNestedField(found.Object, "metadata", "annotations", v1alpha1.AnnotationLabels)
		unstructured.RemoveNestedField(found.Object, "metadata", "annotations", v1alpha1.AnnotationBaseline)
		unstructured.RemoveNestedField(found.Object, "metadata", "annotations", v1alpha1.AnnotationPodResources)
		for _, key := range []string{v1alpha1.LabelTenant, v1alpha1.LabelNamespace, v1alpha1.LabelBaseline} {
			unstructured.RemoveNestedField(found.Object, "metadata", "labels", key)
		}
	}
	return map[string]any{"uid": found.GetUID(), "generation": found.GetGeneration(), "content": fixture.Content(found)}
}

func TestAnUpgradeChangesNoRightsRollsNothingAndWritesOnlyTheMigrations(t *testing.T) {
	s := fixture.WithSecrets(t)
	s.Manager.Stop()
	runRelease(t, s.Env, toolbox.FirstRelease, append(s.Flags, "--username-prefix=oidc:")...)
	f := provision(t, s)
	s.Idle(t, len(f.all))
	before, rights, earlier := f.snapshot(t, s.Env), f.rights(t), len(s.Writes())
	neverDenied := f.all[1].As("zoe").KeepsAsking("get secrets", nil)
	endangered := 0
	for _, found := range before {
		if found.GetKind() != "UserConfig" && !fixture.KeptByArgoCD(found) {
			endangered++
		}
	}
	require.Greater(t, endangered, 20)

	upgrade(t, s.Env)
	f.paused.As("zoe").MayNot("get secrets")
	fixture.Eventually(t, func(c *assert.CollectT) {
		for name, found := range f.snapshot(t, s.Env) {
			require.True(c, found.GetKind() == "UserConfig" || fixture.KeptByArgoCD(found), "Argo CD would delete %s", name)
		}
	})
	s.Idle(t, len(f.all)-3)
	// If the API server takes over 2 s to load the new admission policies, a status says so meanwhile.
	fixture.Eventually(t, func(c *assert.CollectT) {
		for name, found := range f.snapshot(t, s.Env) {
			require.NotContains(c, fixture.Field(found, "status"), "not seen to be in force", name)
		}
	})
	s.Idle(t, len(f.all)-3)
	neverDenied()
	require.Equal(t, rights, f.rights(t))

	after := f.snapshot(t, s.Env)
	require.Len(t, after, len(before))
	for name, was := range before {
		require.Equal(t, unmigrated(was), unmigrated(after[name]), name)
	}
	var written []string
	for _, write := range s.Writes()[earlier:] {
		switch {
		case write.Namespace == v1alpha1.DirectoryNamespace, write.Resource == "namespaces" && write.Verb == "create": // The directory is new.
		case write.Resource == "userconfigs":
			require.Equal(t, "status", write.Subresource)
			if status := "UserConfig//" + write.Name; !slices.Contains(written, status) {
				written = append(written, status)
			}
		case write.Resource == "namespaces":
			written = append(written, "Namespace//"+write.Name)
		case write.APIGroup == admissionv1.GroupName, write.Resource == "flowschemas": // These are new.
		case write.Resource == "serviceaccounts" && write.Name == tenancy.ManagerAccount:
		default:
			kind := object.All[slices.IndexFunc(object.All, func(kind *object.Kind) bool { return kind.Resource == write.Resource })]
			written = append(written, kind.Name()+"/"+write.Namespace+"/"+write.Name)
		}
	}
	require.ElementsMatch(t, f.toMigrate(t, before, after), written, "each migration is one write")

	migrated := len(s.Writes())
	s.RestartManager(t)
	s.Idle(t, len(f.all)-3)
	require.Empty(t, s.Writes()[migrated:], "the migrations are made once")
}

// toMigrate names each status, each endangered object, and each namespace with a record.
func (f fleet) toMigrate(t *testing.T, before, after map[string]*unstructured.Unstructured) []string {
	var names []string
	for name, was := range before {
		endangered, owner := was.GetKind() == "UserConfig" || !fixture.KeptByArgoCD(was), was.GetAnnotations()[v1alpha1.AnnotationOwner]
		if owner != "" {
			names = append(names, name)
			require.Equal(t, "true", after[name].GetLabels()[v1alpha1.LabelBaseline], name)
			// Only the Namespace of a tenant that is served is written whole, with both migrations at once.
			config := before["UserConfig//"+owner]
			endangered = endangered && (config == nil || config.GetAnnotations()[v1alpha1.AnnotationPaused] == "true")
		}
		if endangered {
			names = append(names, name)
		}
		if home, _, _ := unstructured.NestedString(was.Object, "status", "namespace"); home != "" && was.GetAnnotations()[v1alpha1.AnnotationPaused] != "true" {
			require.Subset(t, after["Namespace//"+home].GetLabels(), map[string]string{v1alpha1.LabelTenant: was.GetName(), v1alpha1.LabelNamespace: "home"})
		}
	}
	require.Contains(t, after["Namespace//"+f.borrower.NS].GetAnnotations(), v1alpha1.AnnotationAccountNamespaces)
	return names
}
