mod graphics;
