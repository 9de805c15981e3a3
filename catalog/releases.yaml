- channel: stable
  date: "2026-12-25"
  version: 0.1.0
- channel: stable
  date: "2026-12-31"
  version: 0.2.0
- channel: stable
  date: "2027-01-04"
  version: 0.3.0
