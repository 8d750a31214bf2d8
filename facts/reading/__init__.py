"""Documents to objects: HTML, data formats, and the locators that search markup."""
