package wire

import (
	"bytes"
	"fmt"
	"io"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
)

const entries = 20_000

func padded() map[string]runtime.Object {
	labels := map[string]string{}
	for i := range entries {
		labels[fmt.Sprint("k", i)] = ""
	}
	inPod := func(spec corev1.PodSpec) runtime.Object {
		return &appsv1.Deployment{Spec: appsv1.DeploymentSpec{Template: corev1.PodTemplateSpec{Spec: spec}}}
	}
	probed := make([]corev1.Container, entries)
	for i := range probed {
		probed[i].LivenessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{}}}
	}
	return map[string]runtime.Object{
		"empty entries":  &corev1.ServiceAccount{Secrets: make([]corev1.ObjectReference, entries)},
		"labels":         &corev1.Service{ObjectMeta: metav1.ObjectMeta{Labels: labels}},
		"managed fields": &corev1.Service{ObjectMeta: metav1.ObjectMeta{ManagedFields: make([]metav1.ManagedFieldsEntry, entries)}},
		"plain bytes":    &corev1.ConfigMap{BinaryData: map[string][]byte{"a": bytes.Repeat([]byte{0x12, 0}, 500_000)}},
		"empty strings":  inPod(corev1.PodSpec{Containers: []corev1.Container{{Args: make([]string, entries)}}}),
		"pointers":       inPod(corev1.PodSpec{Containers: probed}),
	}
}

func retainedBy(t *testing.T, encoded Object, into runtime.Object) int {
	heap := func() int {
		var stats goruntime.MemStats
		goruntime.GC()
		goruntime.GC()
		goruntime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	require.NoError(t, encoded.Decode(into))
	defer goruntime.KeepAlive([]any{into, encoded})
	return heap() - before
}

func TestWeightIsNearWhatDecodingRetains(t *testing.T) {
	for name, object := range padded() {
		encoded, err := Encode(object, schema.GroupVersionKind{})
		require.NoError(t, err)
		empty := object.DeepCopyObject()
		empty.(interface{ Reset() }).Reset()
		weight, retained := encoded.Weight(empty), retainedBy(t, encoded, empty)
		require.Less(t, retained, weight*3/2, name)
		require.Greater(t, retained, weight/2, name)
	}
	for _, entry := range []string{`{}`, `{"a":1}`, `[]`, `[0]`, `""`, `0`} {
		text := `{"kind":"K","spec":[` + string(bytes.Repeat([]byte(entry+","), entries)) + `0]}`
		encoded, into := Object{Data: []byte(text), JSON: true}, &unstructured.Unstructured{}
		require.Less(t, retainedBy(t, encoded, into), encoded.Weight(into)*3/2, entry)
	}
}

func TestAQuantityOfVeryManyDigitsWeighsPastEveryLimit(t *testing.T) {
	for text, sound := range map[string]bool{
		"500Mi": true, "1E": true, "8Ei": true, "123456789": true, "1e100": true, "1e-9": true, strings.Repeat("7", MostDigits): true,
		"1e101": false, "1E+2000000000": false, "1e-99999999": false, "1e99999999999999999999": false, strings.Repeat("7", MostDigits+1): false,
	} {
		// A stand-in of the same length spares the test the parsing.
		standIn := strings.Repeat("1", len(text))
		quantity := resource.MustParse(standIn)
		for _, spec := range []corev1.PodSpec{
			{Overhead: corev1.ResourceList{"a": quantity}},
			{Volumes: []corev1.Volume{{VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: &quantity}}}}},
		} {
			encoded, err := Encode(&corev1.Pod{Spec: spec}, schema.GroupVersionKind{})
			require.NoError(t, err)
			require.Contains(t, string(encoded.Data), standIn)
			encoded.Data = bytes.Replace(encoded.Data, []byte(standIn), []byte(text), 1)
			require.Equal(t, sound, encoded.Weight(&corev1.Pod{}) < Unbounded, text)
		}
	}
}

func lists(t testing.TB) (asProtobuf, asJSON []byte) {
	list := &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "more"}}
	for _, name := range []string{"a", "b", "c"} {
		list.Items = append(list.Items, corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	encoded, err := Encode(list, schema.GroupVersionKind{})
	require.NoError(t, err)
	asProtobuf, err = encoded.inEnvelope(corev1.SchemeGroupVersion.WithKind("ConfigMapList"))
	require.NoError(t, err)
	asJSON, err = json.Marshal(list)
	require.NoError(t, err)
	return asProtobuf, asJSON
}

// A cache would take the missing items for deleted.
func TestAListThatIsCutShortNeverPassesForAShorterOne(t *testing.T) {
	asProtobuf, asJSON := lists(t)
	for body, split := range map[string]func(io.Reader, func(Object) error) (metav1.ListMeta, error){string(asProtobuf): splitProtobuf, string(asJSON): splitJSON} {
		for length := range len(body) + 1 {
			var names []string
			metadata, err := split(bytes.NewReader([]byte(body[:length])), func(item Object) error {
				object, err := item.Metadata()
				names = append(names, object.Name)
				return err
			})
			if err == nil || length == len(body) {
				require.NoError(t, err)
				require.Equal(t, []string{"a", "b", "c"}, names, "cut at %d", length)
				require.Equal(t, metav1.ListMeta{ResourceVersion: "7", Continue: "more"}, metadata)
			}
		}
	}
}

func FuzzList(f *testing.F) {
	asProtobuf, asJSON := lists(f)
	f.Add(asProtobuf)
	f.Add(asJSON)
	f.Fuzz(func(t *testing.T, body []byte) {
		total := 0
		weigh := func(item Object) error {
			total += len(item.Data)
			require.GreaterOrEqual(t, item.Weight(&appsv1.Deployment{}), len(item.Data))
			return nil
		}
		_, _ = splitProtobuf(bytes.NewReader(body), weigh)
		_, _ = splitJSON(bytes.NewReader(body), weigh)
		require.LessOrEqual(t, total, len(body))
	})
}
