package cluster

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=tenanttemplates,verbs=get;list;watch
// +kubebuilder:rbac:groups=myoperator.01cloud.io,resources=tenanttemplates/status,verbs=update

// specVersions has a value for each template that changes with its spec, and not with its status.
type specVersions map[string]string

func specVersion(obj metav1.Object) string { return fmt.Sprint(obj.GetUID(), "/", obj.GetGeneration()) }

// readTemplates is what a pass has read of the templates.
type readTemplates struct {
	versions specVersions
	ask      sync.Once
	// list is nil unless those versions need confirming.
	list *round[specVersions]
}

// CachedTemplate returns nil on a miss. It must not be changed.
func (c *Cluster) CachedTemplate(name string) *v1alpha1.TenantTemplate {
	template, _ := c.templates.get("", name).(*v1alpha1.TenantTemplate)
	return template
}

// Template returns a TenantTemplate, or nil if there is none. Tenants share it, so it must not be changed.
func (p *Pass) Template(ctx context.Context, name string) (*v1alpha1.TenantTemplate, error) {
	template := p.cluster.CachedTemplate(name)
	// A miss may only mean that the cache is behind.
	if template == nil || p.Uncached {
		template = &v1alpha1.TenantTemplate{}
		if err := p.cluster.API.Get(ctx, client.ObjectKey{Name: name}, template); meta.IsNoMatchError(err) {
			return nil, nil
		} else if err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		// So that no later pass undoes this one's work by an earlier version.
		p.cluster.templates.remember(write{object: template})
	}
	if p.templates.versions == nil {
		p.templates.versions = specVersions{}
	}
	p.templates.versions[name] = specVersion(template)
	return template, nil
}

// askAboutTemplates comes before a pass's first write. A consistent list can take a tenth of a second, which then passes beside other work.
func (p *Pass) askAboutTemplates(ctx context.Context) {
	if read := &p.templates; !p.Uncached && len(read.versions) > 0 {
		read.ask.Do(func() { read.list = p.cluster.templateLists.ask(ctx, p.cluster.listTemplates) })
	}
}

// confirmTemplates is asked before a grant or a deletion. Any other write that rests on a stale template is mended by the next pass.
func (p *Pass) confirmTemplates(ctx context.Context) error {
	if p.templates.list == nil {
		return nil
	}
	listed, err := p.templates.list.answer(ctx)
	for name, version := range p.templates.versions {
		if err == nil && listed[name] != version {
			return ErrStale
		}
	}
	return err
}

func (c *Cluster) listTemplates(ctx context.Context) (specVersions, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	versions, resource := specVersions{}, tenantTemplates.Resource
	resource.MetadataOnly = true
	_, err := c.wire.List(ctx, resource, metav1.ListOptions{}, func(item wire.Object) error {
		metadata, err := item.Metadata()
		versions[metadata.Name] = specVersion(metadata)
		return err
	})
	return versions, client.IgnoreNotFound(err)
}

// templateEdits changes whenever the cache shows an edit to a template.
func (c *Cluster) templateEdits() (sum int64) {
	for _, item := range c.templates.cache.List() {
		sum += item.(*v1alpha1.TenantTemplate).Generation
	}
	return sum
}

// WriteTemplateStatus replaces a template's status, unless the template has changed meanwhile.
func (c *Cluster) WriteTemplateStatus(ctx context.Context, template *v1alpha1.TenantTemplate, status v1alpha1.TenantTemplateStatus) error {
	changed := *template
	changed.Status = status
	_, err := c.wire.Update(ctx, tenantTemplates.Resource, template.Name, &changed, "status")
	return asStale(err)
}

// OwnerOf names the tenant of a namespace that a template puts an object in. A change to it wakes this pass's tenant only once the status lists that object.
func (p *Pass) OwnerOf(tenant, namespace string) (owner string, exists bool) {
	cached := p.cluster.CachedNamespace(namespace)
	owner, exists = tenancy.Read(cached).Owner, cached != nil && cached.DeletionTimestamp == nil
	p.recheck = p.recheck || !exists || owner != "" && owner != tenant
	return owner, exists
}
