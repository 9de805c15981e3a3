package addons

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func claim(class, modes, size string) fixture.Files {
	return fixture.Holding(fixture.Manifest("v1", "PersistentVolumeClaim", "data",
		"spec: {storageClassName: "+class+", accessModes: ["+modes+"], resources: {requests: {storage: "+size+"}}}"))
}

func storageClass(e *fixture.Env, t *testing.T, name, mode string) {
	_, err := e.Kubectl(t.Context(), fixture.Manifest("storage.k8s.io/v1", "StorageClass", name, "provisioner: example.com/none, volumeBindingMode: "+mode), "create", "-f", "-")
	require.NoError(t, err)
}

func TestAClaimThatWaitsForItsFirstPodIsReadyUntilOneNeedsIt(t *testing.T) {
	e := fixture.Shared(t)
	storageClass(e, t, "prompt", "Immediate")
	prompt := e.Pick(t).Apply(e.Addon(t, claim("prompt", "ReadWriteOnce", "1Gi")).At("v1", ""))
	x := e.Pick(t).Apply(e.Addon(t, claim("late", "ReadWriteOnce", "1Gi")).At("v1", ""))
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "not Bound")

	storageClass(e, t, "late", "WaitForFirstConsumer")
	says(x.Ready(), "PersistentVolumeClaim/data", v1alpha1.Success, "waits for its first pod").StaysQuiet()
	x.Child("PersistentVolumeClaim/data").Patch("metadata: {annotations: {volume.kubernetes.io/selected-node: a}}")
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "not Bound")
	prompt.Revisit().Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "not Bound")
}

func TestAClaimStaysAsItIsAndAWarningNamesWhatCannotChange(t *testing.T) {
	e := fixture.Shared(t)
	e.Object(t, "", "PersistentVolume/slow").Create("spec: {storageClassName: slow, accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, hostPath: {path: /none}}")
	addon := e.Addon(t, claim("slow", "ReadWriteOnce", "2Gi"), claim("fast", "ReadWriteMany", "1Gi"))
	x := e.Tenant(t, addon.At("v1", "")).HasNoWarning()
	x.Child("PersistentVolumeClaim/data").ComesToHave("status.phase", "Bound")
	stillUntouched := fixture.Untouched(x.Child("PersistentVolumeClaim/data"))

	x.Edit(addon.At("v2", "")).Ready().Warns(v1alpha1.WarningClaimUnchanged, "PersistentVolumeClaim/data", "accessModes, resources.requests.storage, storageClassName")
	x.Edit(addon.At("v1", "")).Ready().HasNoWarning()
	stillUntouched()
}

func TestAClaimOfAnImpossibleClassOnlyWaits(t *testing.T) {
	e := fixture.Shared(t)
	addon := e.Addon(t, fixture.Holding(fixture.Manifest("v1", "PersistentVolumeClaim", "data, annotations: {volume.beta.kubernetes.io/storage-class: a/b}",
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")))
	x := e.Pick(t).Apply("deletionPolicy: Orphan\n" + addon.At("v1", ""))
	x.Child("PersistentVolumeClaim/data").Appears()
	x.Revisit().Is(v1alpha1.Deploying, v1alpha1.ReasonProgressing, "not Bound").Delete()
	x.Goes()
}

func TestAClaimGrowsOnceItIsBound(t *testing.T) {
	e := fixture.Shared(t)
	storageClass(e, t, "growing", "WaitForFirstConsumer, allowVolumeExpansion: true")
	addon := e.Addon(t, claim("growing", "ReadWriteOnce", "2Gi"), claim("growing", "ReadWriteOnce", "3Gi"))
	x := e.Tenant(t, addon.At("v1", ""))
	x.Edit(addon.At("v2", "")).Ready().Warns(v1alpha1.WarningClaimUnchanged, "until it is bound")

	e.Object(t, "", "PersistentVolume/growing").Create("spec: {storageClassName: growing, accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, hostPath: {path: /none}, " +
		"claimRef: {namespace: " + x.NS + ", name: data}}")
	x.Child("PersistentVolumeClaim/data").Patch("spec: {volumeName: growing}")
	x.Child("PersistentVolumeClaim/data").ComesToHave("spec.resources.requests.storage", "3Gi")
	x.HasNoWarning()
}
