package status

import (
	"fmt"
	"strings"
	"time"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/sleep"
)

func sleepOn(ns *resolve.Namespace) sleep.State {
	if !ns.Claim.Held() {
		return sleep.State{}
	}
	return sleep.On(ns.Live)
}

// sleepers names the first few namespaces that sleep, and is empty if none does.
func sleepers(entries []v1alpha1.NamespaceStatus) string {
	const most = 5
	var all []string
	for _, entry := range entries {
		if entry.Sleep != nil {
			all = append(all, entry.Namespace+" until "+entry.Sleep.Until.UTC().Format(time.RFC3339))
		}
	}
	if len(all) > most {
		all = append(all[:most], fmt.Sprintf("and %d more in status.namespaces", len(all)-most))
	}
	return strings.Join(all, ", ")
}

func (w *warnings) addSleep(t Team) {
	for _, ns := range t.Tenant.Namespaces() {
		if err := t.SleepErrs[ns.Name]; err != nil && ns.Claim.Held() {
			w.add(v1alpha1.WarningSleepIncomplete, "the namespace %s is due to sleep, but not all its pods could be stopped: %v", ns.Name, err)
		} else if state := sleepOn(ns); state.Asleep(ns.Now) && state.Report.Problem != "" {
			w.add(v1alpha1.WarningSleepIncomplete, "in the namespace %s, %s", ns.Name, state.Report.Problem)
		}
	}
}
