"""A computing centre's jobs, from the profiles in a directory. docs/site.md describes them.

    with rankscope.site.Index.of("/site/profiles") as index:
        index.frame("SELECT user, sum(lost_core_hours) FROM jobs GROUP BY user")

Reports start in a fraction of a second, so nothing here imports h5py or pandas before it must.
"""

from .index import Index

__all__ = ["Index"]
