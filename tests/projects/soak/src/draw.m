function [square, noise] = draw(n)
    % Some tasks end well with a wrong result, once.
    [note, earlier] = attempt('draw');
    square = n^2;
    noise = rand();
    if mod(n, 17) == 0 && str2double(getenv('PAUSE')) > 0 && isempty(strfind(earlier, ' wrong'))
        square = square + 1;
        note('wrong');
    else
        note('right');
    end
end
