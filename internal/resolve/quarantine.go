package resolve

import (
	"encoding/json"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// recordQuarantine keeps a key that is there. It goes in a step of its own, once what was saved with it is given back.
func (ns *Namespace) recordQuarantine(nonce string) {
	// Anyone may have written the annotations of a namespace that was no tenant's.
	if ns.Claim.Held() || ns.Claim.FormerOwner != "" {
		ns.Record.QuarantineKey = ns.Previous.QuarantineKey
	}
	quarantine := ns.Spec.Quarantine
	if ns.Record.Quarantined = quarantine != nil; quarantine == nil {
		return
	}
	if ns.Record.QuarantineKey == "" {
		ns.Record.QuarantineKey = nonce
	}
	if quarantine.SetByCommand {
		encoded, _ := json.Marshal(quarantine) // It was decoded from JSON.
		ns.Record.Quarantine = string(encoded)
	}
}

// LostQuarantine returns a quarantine that the command set on an earlier UserConfig of this name and never lifted, if this one lacks it.
func (t *Tenant) LostQuarantine() *v1alpha1.Quarantine {
	for _, ns := range t.Namespaces() {
		if ns.Claim.Verdict == tenancy.TakeBack && ns.Previous.Quarantine != "" && ns.Staying() && !ns.Config.Quarantined() {
			quarantine := &v1alpha1.Quarantine{Reason: "unknown", SetByCommand: true}
			_ = json.Unmarshal([]byte(ns.Previous.Quarantine), quarantine) // What is garbled has no responders.
			return quarantine
		}
	}
	return nil
}
