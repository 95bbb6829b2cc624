//! Engines that execute what the compiler makes.
