//! Finds in access logs which crawlers visit and how they behave.
