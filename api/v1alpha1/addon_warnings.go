package v1alpha1

// Reasons of warnings about add-ons.
const (
	// WarningAddonPatchUnused means that a patch, or an entry of images, changes no object of its add-on.
	WarningAddonPatchUnused = "AddonPatchUnused"
	// WarningAddonPortLost means that a strategic merge patch dropped a port that differs from another only by its protocol.
	WarningAddonPortLost = "AddonPortLost"
	// WarningAddonFieldIgnored means that an add-on sets something that is not applied as it is written.
	WarningAddonFieldIgnored = "AddonFieldIgnored"
)
