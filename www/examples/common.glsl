// Every pass includes this file.

vec2 centred(vec2 pixel, vec2 size) {
    return (2.0 * pixel - size) / size.y;
}
