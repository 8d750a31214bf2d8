"""The browser interface.

`server` guards and forwards the browser's calls. They are answered in a second process, `worker`, so that
a run can be stopped whatever it is doing. The browser holds the user's work, of which `kept_work` stores
a copy, and the worker only caches.
"""
