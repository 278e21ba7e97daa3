package mirror

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fleetline/fleetline/queries/inquiry"
	"github.com/fleetline/fleetline/schema/record"
)

// ManagedClusterKind stands for a cluster on its hub.
const ManagedClusterKind = "ManagedCluster.cluster.open-cluster-management.io"

// The interests that stand for whatever would match a cluster's name or address to a recorded cluster.
func siteTarget(name string) inquiry.Target { return inquiry.Target{Kind: "site", Name: name} }

func addressTarget(hub, address string) inquiry.Target {
	return inquiry.Target{Cluster: hub, Kind: "address", Name: address}
}

// KeyOf makes a name from a kind as GroupKind spells it.
func KeyOf(cluster, groupKind, namespace, name string) record.Key {
	kind, group, _ := strings.Cut(groupKind, ".")
	return record.Key{Cluster: cluster, Ref: record.Ref{Group: group, Kind: kind, Namespace: namespace, Name: name}}
}

// clustersOf returns the clusters that a version names, each with its item or else the whole object.
func (s *Source) clustersOf(v *Version, sites map[string]*Site) map[string]gjson.Result {
	clusters := map[string]gjson.Result{}
	add := func(site Site, item gjson.Result) {
		if site.Name == "" {
			return
		}
		if clusters[site.Name] = item; sites[site.Name] == nil {
			sites[site.Name] = &site
		}
	}
	for _, d := range s.Mirror.Clusters {
		switch whole := gjson.ParseBytes(v.Body); {
		case len(clusters) > 0 || !d.When.All(v.Get):
		case d.Own:
			add(Site{Name: s.Key.Cluster, Cluster: s.Key.Cluster}, whole)
		case d.Each != "":
			v.Get(d.Each).ForEach(func(key, item gjson.Result) bool {
				if d.Key != "" {
					key = item.Get(d.Key)
				}
				add(Site{Name: key.Str}, item)
				return true
			})
		case d.Named != "":
			if name, given := d.Named.Fill(v.Text); given {
				add(Site{Name: name}, whole)
			}
		default:
			if address, given := d.Address.Fill(v.Text); given {
				add(s.siteAt(address), whole)
			}
		}
	}
	return clusters
}

// listing is an object that names the cluster at an address.
type listing struct {
	name string
	by   *inquiry.Object
}

func (s *Source) siteAt(address string) Site {
	s.watch(addressTarget(s.Key.Cluster, address))
	if listed, known := s.loader.directory(s.Key.Cluster)[address]; known {
		s.watch(inquiry.TargetOf(listed.by.Life.Key))
		return Site{Name: listed.name, Grounds: []record.Key{listed.by.Life.Key}}
	}
	return Site{Name: address}
}

// directory gives a hub's names for addresses. Of several objects, the newest counts.
func (l *loader) directory(hub string) map[string]listing {
	if l.directories[hub] != nil {
		return l.directories[hub]
	}
	directory := map[string]listing{}
	for _, entry := range l.Catalogue.Addresses {
		label, value, _ := strings.Cut(entry.Label, "=")
		for _, o := range l.Objects(l.Select(inquiry.Selector{Cluster: hub, Kind: entry.Kind, Label: label, Value: value}), record.MaxTime) {
			address, name := o.Text(entry.Address), o.Text(entry.Name)
			if earlier, taken := directory[address]; name != "" && (!taken || o.Created.After(earlier.by.Created)) {
				directory[address] = listing{name, o}
			}
		}
	}
	l.directories[hub] = directory
	return directory
}

// match finds the recorded cluster of each site.
func (l *loader) match(sources []*Source) {
	var managedClusters []record.Key
	var names []string
	for _, s := range sources {
		for _, site := range s.Sites {
			if s.onHub() {
				site.Cluster = s.Key.Cluster
			} else if site.Cluster == "" {
				managedClusters, names = append(managedClusters, s.managedCluster(site)), append(names, site.Name)
			}
		}
	}
	l.readLives(managedClusters)
	l.Try(func() error { return l.World.ReadCoverage(l.Ctx, names...) })
	for _, s := range sources {
		for _, site := range s.Sites {
			if site.Cluster != "" {
				continue
			}
			// Subjects finds the many objects in a cluster's namespace without a row for each.
			if !byNamespace(s.Mirror) || s.Key.Name == "" {
				s.watch(siteTarget(site.Name))
			}
			q := l.Fork()
			if cluster, recorded := q.Managed(s.Key.Cluster, site.Name); recorded {
				site.Cluster, site.Grounds = cluster, append(site.Grounds, q.Grounds...)
			}
		}
	}
}

func (s *Source) onHub() bool { return s.Mirror.Copy != nil && s.Mirror.Copy.OnHub }

func (s *Source) managedCluster(site *Site) record.Key {
	return KeyOf(s.Key.Cluster, ManagedClusterKind, "", site.Name)
}
