package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/capsule"
	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/tenancy"
)

var (
	namespaceKind  = corev1.SchemeGroupVersion.WithKind("Namespace")
	quotaKind      = corev1.SchemeGroupVersion.WithKind("ResourceQuota")
	limitRangeKind = corev1.SchemeGroupVersion.WithKind("LimitRange")
	bindingKind    = rbacv1.SchemeGroupVersion.WithKind("RoleBinding")
	configKind     = v1alpha1.GroupVersion.WithKind("UserConfig")
	profileKind    = v1alpha1.GroupVersion.WithKind("TenantProfile")

	ofCapsule = []schema.GroupVersionKind{
		capsule.Tenant, namespaceKind, configKind, profileKind,
		capsule.TenantOwner, capsule.GlobalResourceQuota, capsule.ResourcePool, capsule.GlobalTenantResource, capsule.TenantResource,
	}
)

// Source is what a cluster or some files hold. The objects of a namespace are under its name.
type Source struct {
	tenants    map[string][]byte
	namespaces map[string]*corev1.Namespace
	// owned has the namespaces of each Capsule Tenant, and adopted those of each UserConfig.
	owned, adopted  map[string][]*corev1.Namespace
	quotas          map[string][]resourceQuota
	limits          map[string][]limitRange
	bindings        map[string][]rbacv1.RoleBinding
	configs         map[string]bool
	defaultProfiles []string
	tenantOwners    []tenantOwner
	pools           []*pool
	poolsOf         func() map[string][]*pool
	replications    []*replication
	ownReplications map[string][]*replication
	// admitted has what the API server would say to each template.
	admitted map[*v1alpha1.TenantTemplate]error
	surveys  map[string]admissionpolicy.Survey
	// Unsurveyed is a note for the user if it is not known what runs in the namespaces.
	Unsurveyed string
}

func newSource() *Source {
	s := &Source{
		ownReplications: map[string][]*replication{}, admitted: map[*v1alpha1.TenantTemplate]error{},
		tenants: map[string][]byte{}, namespaces: map[string]*corev1.Namespace{}, owned: map[string][]*corev1.Namespace{}, configs: map[string]bool{},
		adopted: map[string][]*corev1.Namespace{}, quotas: map[string][]resourceQuota{}, limits: map[string][]limitRange{}, bindings: map[string][]rbacv1.RoleBinding{},
	}
	s.poolsOf = sync.OnceValue(s.poolsByNamespace)
	return s
}

// ReadFiles reads Capsule's Tenants, with their Namespaces and Capsule's other objects.
func ReadFiles(paths []string, stdin io.Reader) (*Source, error) {
	input, s := manifests.ReadKinds(paths, stdin, ofCapsule), newSource()
	s.Unsurveyed = noExceptions("files do not show what runs in the namespaces")
	var all []error
	for _, problem := range input.Problems {
		all = append(all, problem)
	}
	seen := map[[3]string]manifests.Place{}
	for _, manifest := range input.Manifests {
		key := [3]string{manifest.Kind, manifest.Namespace, manifest.Name}
		if earlier, repeated := seen[key]; repeated {
			all = append(all, fmt.Errorf("%s: %s/%s is also at %s", manifest.Place, manifest.Kind, manifest.Name, earlier))
		} else if err := s.add(manifest.Kind, manifest.Name, manifest.JSON); err != nil {
			all = append(all, fmt.Errorf("%s: %w", manifest.Place, err))
		}
		seen[key] = manifest.Place
	}
	return s, errors.Join(all...)
}

// ReadCapsule reads the same from a cluster. It looks into the namespaces of those Tenants, or of all.
func ReadCapsule(ctx context.Context, api client.Reader, tenants []string) (*Source, error) {
	s := newSource()
	err := s.list(ctx, api, "", ofCapsule...)
	var names []string
	for name, namespace := range s.namespaces {
		if tenant := capsule.TenantOf(namespace); tenant != "" && (len(tenants) == 0 || slices.Contains(tenants, tenant)) {
			names = append(names, name)
		}
	}
	if err == nil {
		err = s.readSurveys(ctx, api, names)
	}
	return s, err
}

// ReadNamespaces reads some namespaces with their bindings, quotas and limit ranges.
func ReadNamespaces(ctx context.Context, api client.Reader, names []string) (*Source, error) {
	s := newSource()
	err := s.list(ctx, api, "", namespaceKind, configKind, profileKind)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if err == nil && s.namespaces[name] != nil {
			err = s.list(ctx, api, name, bindingKind, quotaKind, limitRangeKind)
		}
	}
	if err == nil {
		err = s.readSurveys(ctx, api, names)
	}
	return s, err
}

// list reads objects as JSON, so that a cluster's take the same way as a file's.
func (s *Source) list(ctx context.Context, api client.Reader, namespace string, kinds ...schema.GroupVersionKind) (failure error) {
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		err := paging.Each(ctx, api, list, func(object *unstructured.Unstructured) {
			encoded, err := object.MarshalJSON()
			failure = errors.Join(failure, err, s.add(kind.Kind, object.GetName(), encoded))
		}, client.InNamespace(namespace))
		switch absent := meta.IsNoMatchError(err); {
		case absent && kind == capsule.Tenant:
			return fmt.Errorf("the cluster does not serve Capsule's Tenants in %s. To import from files, pass -f", kind.GroupVersion())
		case err != nil && !absent:
			return err
		}
	}
	return failure
}

func (s *Source) add(kind, name string, encoded []byte) (err error) {
	switch kind {
	case capsule.Tenant.Kind:
		if s.tenants[name] = encoded; name == "" {
			return errors.New("metadata.name: is missing")
		}
	case namespaceKind.Kind:
		var namespace corev1.Namespace
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("metadata.name: %.70q is not the name of a namespace", name)
		}
		err = json.Unmarshal(encoded, &namespace)
		s.namespaces[name], s.owned[capsule.TenantOf(&namespace)] = &namespace, append(s.owned[capsule.TenantOf(&namespace)], &namespace)
		owner := tenancy.Read(&namespace).Owner
		s.adopted[owner] = append(s.adopted[owner], &namespace)
	case quotaKind.Kind:
		var quota resourceQuota
		err = json.Unmarshal(encoded, &quota)
		s.quotas[quota.Namespace] = append(s.quotas[quota.Namespace], quota)
	case limitRangeKind.Kind:
		var limits limitRange
		err = json.Unmarshal(encoded, &limits)
		s.limits[limits.Namespace] = append(s.limits[limits.Namespace], limits)
	case bindingKind.Kind:
		var binding rbacv1.RoleBinding
		err = json.Unmarshal(encoded, &binding)
		s.bindings[binding.Namespace] = append(s.bindings[binding.Namespace], binding)
	case capsule.TenantOwner.Kind:
		s.tenantOwners = append(s.tenantOwners, tenantOwner{})
		err = json.Unmarshal(encoded, &s.tenantOwners[len(s.tenantOwners)-1])
	case capsule.GlobalResourceQuota.Kind, capsule.ResourcePool.Kind:
		s.pools = append(s.pools, &pool{})
		err = json.Unmarshal(encoded, s.pools[len(s.pools)-1])
	case capsule.GlobalTenantResource.Kind:
		r := &replication{}
		err = json.Unmarshal(encoded, r)
		r.Namespace, s.replications = "", append(s.replications, r)
	case capsule.TenantResource.Kind:
		r := &replication{}
		err = json.Unmarshal(encoded, r)
		r.Spec.Scope, s.ownReplications[r.Namespace] = "", append(s.ownReplications[r.Namespace], r)
	case configKind.Kind:
		s.configs[name] = true
	case profileKind.Kind:
		var profile struct {
			Spec struct {
				Default bool `json:"default"`
			} `json:"spec"`
		}
		if err = json.Unmarshal(encoded, &profile); profile.Spec.Default {
			s.defaultProfiles = append(s.defaultProfiles, name)
		}
	}
	return inUsersWords(err, encoded)
}

// TenantNames returns those of Capsule's Tenants, sorted.
func (s *Source) TenantNames() []string { return slices.Sorted(maps.Keys(s.tenants)) }
