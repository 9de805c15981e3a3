package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/internal/plan"
	"github.com/zoperator/zoperator/internal/textfile"
)

// tenantStatus is the JSON form of status. It leaves out the spec, which may hold credentials.
type tenantStatus struct {
	Name string `json:"name"`
	// UpToDate is false while the status is about an earlier spec.
	UpToDate bool                      `json:"upToDate"`
	Created  metav1.Time               `json:"created"`
	Status   v1alpha1.UserConfigStatus `json:"status"`
	// Access and Quota are read from the live objects, and only for a single tenant.
	Access []plan.Access              `json:"access,omitempty"`
	Quota  corev1.ResourceQuotaStatus `json:"quota,omitzero"`
}

func newStatusCommand(connection connection) *cobra.Command {
	var output *choice
	cmd := &cobra.Command{
		Use:               "status [NAME]",
		Short:             "Show all tenants as a table, or one with its health, access and quota use",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: connection.completeTenant,
		RunE: func(cmd *cobra.Command, args []string) error {
			api, err := connection.client()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				one, err := readStatus(cmd.Context(), api, args[0])
				return show(cmd, output, one, statusTree, err)
			}
			all, err := listStatuses(cmd.Context(), api)
			return show(cmd, output, all, statusTable, err)
		},
	}
	output = outputFlag(cmd, "text", "json", "yaml")
	return cmd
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
	return tenantStatus{Name: tenant.Name, UpToDate: tenant.Status.ObservedGeneration == tenant.Generation, Created: tenant.CreationTimestamp, Status: tenant.Status}
}

func listStatuses(ctx context.Context, api client.Reader) ([]tenantStatus, error) {
	var tenants v1alpha1.UserConfigList
	err := api.List(ctx, &tenants)
	statuses := make([]tenantStatus, len(tenants.Items))
	for i := range tenants.Items {
		statuses[i] = statusOf(&tenants.Items[i])
	}
	return statuses, err
}

func readStatus(ctx context.Context, api client.Reader, name string) (tenantStatus, error) {
	var tenant v1alpha1.UserConfig
	if err := api.Get(ctx, client.ObjectKey{Name: name}, &tenant); err != nil {
		return tenantStatus{}, err
	}
	status := statusOf(&tenant)
	var access []kinds.Object
	for _, resource := range tenant.Status.Resources {
		kind := kinds.Named(resource.Kind)
		if resource.UID == "" || kind != kinds.Role && kind != kinds.RoleBinding && kind != kinds.ResourceQuota {
			continue
		}
		object := kind.New()
		if err := api.Get(ctx, client.ObjectKey{Namespace: tenant.Status.Namespace, Name: resource.Name}, object); client.IgnoreNotFound(err) != nil {
			return status, err
		}
		switch object := object.(type) {
		case *corev1.ResourceQuota:
			status.Quota = object.Status
		case *rbacv1.Role, *rbacv1.RoleBinding:
			access = append(access, object)
		}
	}
	status.Access = plan.AccessOf(render.GrantsIn(access...))
	return status, nil
}

func (s tenantStatus) ready() metav1.Condition {
	if ready := meta.FindStatusCondition(s.Status.Conditions, v1alpha1.ConditionReady); ready != nil && s.UpToDate {
		return *ready
	}
	return metav1.Condition{Status: metav1.ConditionUnknown, Reason: "NotObserved", Message: "The operator has not seen the present spec yet"}
}

func statusTable(all []tenantStatus) string {
	var text strings.Builder
	text.WriteString("NAME\tNAMESPACE\tSTATE\tREADY\tREASON\tAGE\tMESSAGE\n")
	for _, s := range all {
		ready := s.ready()
		if ready.Status == metav1.ConditionTrue {
			ready.Message = ""
		}
		fmt.Fprintf(&text, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", s.Name, cmp.Or(s.Status.Namespace, "-"), s.Status.State, ready.Status, ready.Reason,
			duration.HumanDuration(time.Since(s.Created.Time)), textfile.Printable(ready.Message))
	}
	return text.String()
}

func statusTree(s tenantStatus) string {
	var warnings, objects, addons, access, quota [][]string
	for _, warning := range s.Status.Warnings {
		warnings = append(warnings, []string{warning.Reason, warning.Message})
	}
	for _, resource := range s.Status.Resources {
		objects = append(objects, []string{resource.Kind + "/" + resource.Name, string(resource.Status), resource.Message})
	}
	for _, addon := range s.Status.Addons {
		addons = append(addons, []string{addon.Name + " " + addon.Version, string(addon.Status), addon.Message})
	}
	for _, right := range s.Access {
		access = append(access, []string{right.Kind + " " + right.Name, right.Right()})
	}
	for _, key := range slices.Sorted(maps.Keys(s.Quota.Hard)) {
		quota = append(quota, []string{string(key), fmt.Sprintf("%s of %s", new(s.Quota.Used[key]), new(s.Quota.Hard[key]))})
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s, %s\n%s\n", s.Name, s.Status.State, s.ready().Reason, textfile.Printable(s.ready().Message))
	for i, rows := range [][][]string{warnings, objects, addons, access, quota} {
		if len(rows) > 0 {
			text.WriteString([]string{"Warnings", "Objects", "Add-ons", "Access", "Quota"}[i] + "\n")
		}
		for j, row := range rows {
			for k := range row {
				row[k] = textfile.Printable(row[k])
			}
			branch := map[bool]string{false: "├─ ", true: "└─ "}[j == len(rows)-1]
			text.WriteString(branch + strings.TrimRight(strings.Join(row, "\t"), "\t") + "\n")
		}
	}
	return text.String()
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
