package cluster

import (
	"bytes"
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
)

// +kubebuilder:rbac:groups=apps,resources=replicasets,verbs=list

// starter is a kind that can start containers.
type starter struct {
	resource wire.Resource
	empty    func() object.Object
}

func managedStarter(kind *object.Kind) starter { return starter{resourceOf(kind, ""), kind.New} }

// starters has each kind before those that it makes, so that what is made between two lists is not missed.
var starters = []starter{
	managedStarter(object.CronJob), managedStarter(object.Job),
	managedStarter(object.StatefulSet), managedStarter(object.DaemonSet), managedStarter(object.Deployment),
	{wire.Resource{GroupVersionKind: appsv1.SchemeGroupVersion.WithKind("ReplicaSet"), Plural: "replicasets"}, func() object.Object { return &appsv1.ReplicaSet{} }},
	{pods, func() object.Object { return &corev1.Pod{} }},
}

// mostCollected bounds the owners that are remembered as being on their way out. Past it, a ConfigMap only stays a little longer.
const mostCollected = 4096

// usage is what still names the ConfigMaps that a pass would delete. It is looked up at the last moment, and once.
type usage struct {
	names []string
	// collected holds the workloads that the pass has deleted, and all that the garbage collector takes with them.
	collected sets.Set[types.UID]
	users     map[string]string
	err       error
}

// checkUnused returns a *diff.InUse for a ConfigMap that a container may still start with.
func (p *Pass) checkUnused(ctx context.Context, name string) error {
	u := &p.usage
	if u.users == nil {
		u.users = map[string]string{}
		for _, kind := range starters {
			if kind.resource.Namespace = p.namespace; u.err == nil && len(u.users) < len(u.names) {
				u.err = p.cluster.scan(ctx, kind.resource, metav1.ListOptions{}, func(item wire.Object) bool { return u.note(kind, item) })
			}
		}
	}
	if user := u.users[name]; user != "" {
		p.recheck = true // Pods and members' workloads are not watched.
		return &diff.InUse{By: user}
	}
	return u.err
}

// note reports whether every ConfigMap has a user by now.
func (u *usage) note(kind starter, item wire.Object) bool {
	mentioned := slices.DeleteFunc(slices.Clone(u.names), func(name string) bool { return u.users[name] != "" || !bytes.Contains(item.Data, []byte(name)) })
	if len(mentioned) == 0 {
		return false
	}
	obj, err := kind.empty(), error(nil)
	if decodeListed(item, obj) {
		named := configMapsOf(futurePod(obj))
		mentioned = slices.DeleteFunc(mentioned, func(name string) bool { return !named.Has(name) })
	} else if obj, err = item.Metadata(); err != nil { // What is too heavy to look into is taken for a user.
		return false
	}
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && u.collected.Has(owner.UID) && len(u.collected) < mostCollected {
		u.collected.Insert(obj.GetUID())
	} else if obj.GetDeletionTimestamp() == nil {
		for _, name := range mentioned {
			u.users[name] = kind.resource.Kind + "/" + obj.GetName()
		}
	}
	return len(u.users) == len(u.names)
}

// futurePod returns the spec by which an object may yet start a container, which is empty if it will not.
func futurePod(obj object.Object) *corev1.PodSpec {
	set, isReplicaSet := obj.(*appsv1.ReplicaSet)
	if template := object.LiveTemplate(obj); template != nil && (!isReplicaSet || ptr.Deref(set.Spec.Replicas, 1) > 0) {
		return &template.Spec
	}
	return &corev1.PodSpec{}
}

func configMapsOf(pod *corev1.PodSpec) sets.Set[string] {
	names := sets.Set[string]{}
	for _, volume := range pod.Volumes {
		if volume.ConfigMap != nil {
			names.Insert(volume.ConfigMap.Name)
		}
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source.ConfigMap != nil {
				names.Insert(source.ConfigMap.Name)
			}
		}
	}
	// An ephemeral container is never started again.
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, source := range container.EnvFrom {
			if source.ConfigMapRef != nil {
				names.Insert(source.ConfigMapRef.Name)
			}
		}
		for _, variable := range container.Env {
			if variable.ValueFrom != nil && variable.ValueFrom.ConfigMapKeyRef != nil {
				names.Insert(variable.ValueFrom.ConfigMapKeyRef.Name)
			}
		}
	}
	return names
}
