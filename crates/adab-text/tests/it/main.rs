//! Pages, read through the public interface.
