package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/fleet"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/parallel"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// tenantStatus is the JSON form of status. It leaves out the spec, which may hold credentials.
type tenantStatus struct {
	Name string `json:"name"`
	// UpToDate is false while the status is about an earlier spec.
	UpToDate bool `json:"upToDate"`
	Frozen   bool `json:"frozen,omitempty"`
	Paused   bool `json:"paused,omitempty"`
	// Quarantine is the spec's. The condition says whether it is in force.
	Quarantine *v1alpha1.Quarantine      `json:"quarantine,omitempty"`
	Created    metav1.Time               `json:"created"`
	Status     v1alpha1.UserConfigStatus `json:"status"`
	// Access and Quota are read from the live objects, and only for a single tenant.
	Access []plan.Access              `json:"access,omitempty"`
	Quota  corev1.ResourceQuotaStatus `json:"quota,omitzero"`
	// Namespaces has the same for each further namespace that is the tenant's.
	Namespaces []furtherStatus `json:"namespaces,omitempty"`
}

type furtherStatus struct {
	Name      string                     `json:"name"`
	Namespace string                     `json:"namespace"`
	Access    []plan.Access              `json:"access,omitempty"`
	Quota     corev1.ResourceQuotaStatus `json:"quota,omitzero"`
}

func newStatusCommand(connection connection) *cobra.Command {
	var output *choice
	var namespace string
	var onlyKept bool
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show all tenants as a table, or one with its health, namespaces, access, budget and quota use",
		Long: `A member who may not read UserConfigs sees the namespaces that are open to it:
with no NAME those of all its tenants, and with one also its access and the quota in each.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: connection.completeTenant,
		RunE: func(cmd *cobra.Command, args []string) error {
			api, err := connection.client()
			if err != nil {
				return err
			}
			name := strings.Join(args, "")
			switch {
			case onlyKept:
				kept, err := fleet.Kept(cmd.Context(), api, name)
				return show(cmd, output, kept, keptTable, err)
			case len(args) == 0:
				return connection.showFleet(cmd, api, output)
			}
			var tenant v1alpha1.UserConfig
			switch err := api.Get(cmd.Context(), client.ObjectKey{Name: name}, &tenant); {
			case apierrors.IsForbidden(err):
				own, err := connection.readMemberStatus(cmd.Context(), api, name, namespace)
				return show(cmd, output, own, memberTree, err)
			case apierrors.IsNotFound(err):
				return fmt.Errorf("%w; zoperator status --kept lists the namespaces that deleted tenants have left", err)
			case err != nil:
				return err
			}
			one, err := readStatus(cmd.Context(), api, &tenant)
			return show(cmd, output, one, statusTree, err)
		},
	}
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "", "For a member: one of the tenant's namespaces, if home is not NAME-namespace or is closed to you")
	cmd.Flags().BoolVar(&onlyKept, "kept", false, "Show only the namespaces that are retained, orphaned, dropped or in a grace period")
	output = outputFlag(cmd, "text", "json", "yaml")
	return cmd
}

func (c connection) showFleet(cmd *cobra.Command, api client.Client, output *choice) error {
	all, err := listStatuses(cmd.Context(), api)
	if apierrors.IsForbidden(err) {
		own, err := c.readOwnNamespaces(cmd.Context(), api)
		return show(cmd, output, own, ownNamespacesTable, err)
	}
	if err = show(cmd, output, all, statusTable, err); err != nil || output.value != "text" {
		return err
	}
	kept, err := fleet.Kept(cmd.Context(), api, "")
	if apierrors.IsForbidden(err) {
		warn(cmd, "you may not list Namespaces, so those that are retained, orphaned, dropped or in a grace period are not shown")
		return nil
	}
	if len(kept) == 0 {
		return err
	}
	return show(cmd, output, kept, func(kept []tenancy.Kept) string { return "\n" + keptTable(kept) }, err)
}

func show[T any](cmd *cobra.Command, output *choice, value T, asText func(T) string, err error) error {
	if err != nil {
		return err
	}
	if output.value != "text" {
		return encode(cmd.OutOrStdout(), output, value)
	}
	columns := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 3, ' ', 0)
	if _, err := fmt.Fprint(columns, asText(value)); err != nil {
		return err
	}
	return columns.Flush()
}

func statusOf(tenant *v1alpha1.UserConfig) tenantStatus {
	return tenantStatus{
		Name: tenant.Name, UpToDate: tenant.Status.ObservedGeneration == tenant.Generation,
		Frozen: tenant.Spec.Frozen, Paused: tenant.Paused(), Quarantine: tenant.Spec.Quarantine, Created: tenant.CreationTimestamp, Status: tenant.Status,
	}
}

func listStatuses(ctx context.Context, api client.Reader) ([]tenantStatus, error) {
	tenants, err := fleet.Tenants(ctx, api, fleet.Selection{})
	statuses := make([]tenantStatus, len(tenants))
	for i, tenant := range tenants {
		statuses[i] = statusOf(tenant)
	}
	return statuses, err
}

func readStatus(ctx context.Context, api client.Reader, tenant *v1alpha1.UserConfig) (tenantStatus, error) {
	status := statusOf(tenant)
	var access []object.Object
	for _, resource := range tenant.Status.Resources {
		kind := object.Named(resource.Kind)
		if resource.UID == "" || resource.Namespace != "" || resource.Applied || kind != object.Role && kind != object.RoleBinding && kind != object.ResourceQuota {
			continue
		}
		obj := kind.New()
		if err := api.Get(ctx, client.ObjectKey{Namespace: tenant.Status.Namespace, Name: resource.Name}, obj); client.IgnoreNotFound(err) != nil {
			return status, err
		}
		switch obj := obj.(type) {
		case *corev1.ResourceQuota:
			status.Quota = obj.Status
		case *rbacv1.Role, *rbacv1.RoleBinding:
			access = append(access, obj)
		}
	}
	status.Access = plan.AccessOf(render.GrantsIn(access...))
	for _, listed := range tenant.Status.Namespaces {
		if listed.UID != "" {
			status.Namespaces = append(status.Namespaces, furtherStatus{Name: listed.Name, Namespace: listed.Namespace})
		}
	}
	return status, parallel.Each(len(status.Namespaces), 8, func(i int) error { return status.Namespaces[i].read(ctx, api) })
}

// read goes by the objects' labels and marks, since the status lists only the unhealthy objects of a further namespace.
func (s *furtherStatus) read(ctx context.Context, api client.Reader) error {
	var access []object.Object
	kinds := []*object.Kind{object.Role, object.RoleBinding, object.ResourceQuota}
	for i, list := range []client.ObjectList{&rbacv1.RoleList{}, &rbacv1.RoleBindingList{}, &corev1.ResourceQuotaList{}} {
		if err := paging.EachObject(ctx, api, list, func(obj client.Object) {
			if quota, ok := obj.(*corev1.ResourceQuota); ok && quota.Name == render.GuardrailName {
				s.Quota = quota.Status
			} else if kinds[i].Marked(obj) && render.IsAccess(object.Ref{Kind: kinds[i], Name: obj.GetName()}) {
				access = append(access, obj)
			}
		}, client.InNamespace(s.Namespace), client.MatchingLabels{v1alpha1.LabelManagedBy: v1alpha1.ManagedBy}); err != nil {
			return err
		}
	}
	s.Access = plan.AccessOf(render.GrantsIn(access...))
	return nil
}

func (s tenantStatus) ready() metav1.Condition {
	if ready := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionReady); ready != nil && s.UpToDate {
		return *ready
	}
	return metav1.Condition{Status: metav1.ConditionUnknown, Reason: "NotObserved", Message: "The operator has not seen the present spec yet"}
}

func (c connection) completeTenant(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if api, err := c.client(); err == nil && len(args) == 0 {
		all, _ := listStatuses(cmd.Context(), api) // With no answer there is nothing to offer.
		for _, tenant := range all {
			names = append(names, tenant.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
