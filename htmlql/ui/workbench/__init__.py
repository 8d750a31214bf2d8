"""The browser interface.

`server` guards and forwards the browser's calls. They are answered in a second process, `worker`, so that
a run can be stopped whatever it is doing. The browser keeps the user's work, and the worker only caches.
"""
